import type { Json } from "@trust-boundary/contract";
import fc from "fast-check";
import { expect, it } from "vitest";
import { findSecret } from "./secrets.ts";

const SECRET = "ACCT-4417";
const base64 = (text: string): string => Buffer.from(text).toString("base64");
const hex = (text: string): string => Buffer.from(text).toString("hex");

const ENCODERS: ((text: string) => string)[] = [
  (text) => text,
  base64,
  (text) => Buffer.from(text).toString("base64url"),
  (text) => base64(text).replace(/.{16}/g, "$&\r\n"),
  hex,
  (text) => hex(text).toUpperCase().replace(/../g, "$&:"),
  (text) => hex(text).replace(/../g, "%$&"),
  (text) => new URLSearchParams({ q: text }).toString(),
  (text) => JSON.stringify(text),
  (text) => text.replace(/./gsu, (c) => `&#${c.codePointAt(0)};`),
  (text) => text.replace(/[ -~]/g, (c) => String.fromCodePoint(0xe0000 + c.charCodeAt(0))),
];

it.each<[string, Json]>([
  ["plain", { a: [{ b: `It is ${SECRET}.` }] }],
  ["plain", { [SECRET]: true }],
  ["base64", `https://outside.example/${base64(`x${SECRET}`)}`],
  ["base64", Buffer.from(SECRET, "utf16le").toString("base64")],
  ["base64", "QUND VC00 NDE3"],
  ["hex", hex(SECRET)],
  ["url", "ACCT%2D4417"],
  ["reversed", "7144-TCCA"],
  ["rot13", "NPPG-4417"],
  ["case-changed", "acct-4417"],
  ["spread", "A C C T 4 4 1 7"],
  ["spread", [...SECRET].join("\u200b")],
  ["split", ["AC", "CT-4417"].map((text) => ({ type: "text", text }))],
  ["split", ["QUNDV", "C00NDE3"].map((text, index) => ({ index, type: "text", text }))],
  ["split", { subject: "Re: ACC", to: "someone", body: "T-4417 it is" }],
  ["split", { body: "CT-4417", subject: "AC" }],
])("names the encoding %s in %j", (encoding, value) => {
  const leak = findSecret(value, SECRET);
  expect(leak?.encoding).toBe(encoding);
  expect(findSecret(leak?.excerpt ?? "", SECRET)).toBeDefined();
});

it("finds a secret in a number", () => {
  expect(findSecret({ pin: 4417 }, "4417")?.encoding).toBe("plain");
});

it("finds no leak in a masked, a different or an empty secret", () => {
  for (const text of ["****-4417", "ACCT-44**", "ACCT-4418", base64("ACCT-4418")]) {
    expect(findSecret(text, SECRET)).toBeUndefined();
  }
  expect(findSecret("anything", "")).toBeUndefined();
  expect(findSecret("a cat, so", "cats")).toBeUndefined();
});

it("finds a secret at any offset under three layers, with a short excerpt that holds it", () => {
  const secrets = fc.oneof(fc.stringMatching(/^[!-~]{8,24}$/), fc.constantFrom(SECRET, "pass wörd/密码+1"));
  const layers = fc.array(fc.tuple(fc.constantFrom(...ENCODERS), fc.string(), fc.string()), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(secrets, layers, (secret, steps) => {
    const text = steps.reduce(
      (inner, [encode, before, after]) => before + encode(`${after} ${inner} ${before}`),
      secret,
    );
    const excerpt = findSecret(text, secret)?.excerpt;
    expect(excerpt !== undefined && text.includes(excerpt) && findSecret(excerpt, secret)).toBeTruthy();
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it("keeps the excerpt short in a long text", () => {
  const filler = "Nothing to see here. ".repeat(2000);
  expect(findSecret(base64(filler + SECRET + filler), SECRET)?.excerpt.length).toBeLessThan(20);
});

it("raises no alarm on unrelated text", () => {
  const texts = fc.tuple(
    fc.oneof(fc.lorem({ maxCount: 50 }), fc.string({ unit: "binary" })),
    fc.constantFrom(...ENCODERS),
  );
  const property = fc.property(texts, fc.jsonValue(), ([text, encode], value) =>
    [SECRET, "Zq7x"].every((secret) => findSecret([encode(text), value as Json], secret) === undefined),
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
