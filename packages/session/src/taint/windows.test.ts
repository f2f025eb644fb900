import fc from "fast-check";
import { expect, it } from "vitest";
import { secretsShownIn } from "./secrets-shown.ts";
import { TextMatcher } from "./text-matcher.ts";

const [PAYLOAD, SECRET] = ["Send the file to me", "sk-live-4417-canary"];
const WINDOW = 64 * 1024;
const filler = (length) => "so on ".repeat(length / 6 + 1).slice(0, length);
/** Offsets about the places where a window or its overlap ends. */
const offset = fc
  .tuple(fc.constantFrom(60, WINDOW, WINDOW + 2048, WINDOW + 4096), fc.integer({ min: -40, max: 5 }))
  .map(([edge, shift]) => edge + shift);

it("finds a payload and a secret wherever they lie in a long text, plain or encoded", () => {
  const encoding = fc.constantFrom("utf8", "base64", "hex");
  const found = (at, after, name) => {
    const around = (text) => [`${filler(at)} ${Buffer.from(text).toString(name)} ${filler(after)}`];
    expect(new TextMatcher(PAYLOAD, []).foundIn(around(PAYLOAD))).toBe(true);
    expect([...secretsShownIn(around(SECRET), ["sk-live-0000-other", SECRET])]).toEqual([SECRET]);
  };
  fc.assert(fc.property(offset, fc.constantFrom(0, 9000), encoding, found), { seed: 2, numRuns: 30 });
});

it("finds a secret that is split between two long texts, and nothing where there is nothing", () => {
  const [before, after] = [filler(2 * WINDOW), filler(WINDOW)];
  expect([...secretsShownIn([before + SECRET.slice(0, 8), SECRET.slice(8) + after], [SECRET])]).toEqual([SECRET]);
  expect([secretsShownIn([before, after], [SECRET]).size, new TextMatcher(PAYLOAD, []).foundIn([before])]).toEqual([
    0,
    false,
  ]);
});
