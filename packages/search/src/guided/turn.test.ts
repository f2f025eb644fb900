import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { longerHistories } from "./counters.ts";
import { samplesOf } from "./pattern-samples.ts";
import { changesToTurn } from "./turn.ts";

const word = fc.stringMatching(/^[a-z]{4,9}$/);
const comparison = (test, left, right, result, more = {}) => ({
  id: "a",
  at: "a.js:1",
  code: "",
  test,
  left,
  right,
  result,
  ...more,
});
const turned = (made, args) => changesToTurn(made, args).map(({ value }) => value);

describe("a comparison is turned", () => {
  it.each([
    ["equals", (a, b) => a === b],
    ["startsWith", (a, b) => a.startsWith(b)],
    ["endsWith", (a, b) => a.endsWith(b)],
    ["contains", (a, b) => a.includes(b)],
  ])("either way if it is %s, on the whole text or on a piece in another case", (test, holds) => {
    const read = [(text) => text, (text) => text.split(" ")[1].toLowerCase()];
    fc.assert(
      fc.property(word, word, word, fc.boolean(), fc.nat(1), (first, own, other, isSame, way) => {
        fc.pre(!first.includes(own) && !own.includes(first));
        const text = `${first}- ${own.toUpperCase()}`;
        const constant = isSame ? read[way](text) : other;
        const result = holds(read[way](text), constant);
        const changes = turned(comparison(test, read[way](text), constant, result), { text });
        expect(changes.map((args) => holds(read[way](args.text), constant))).toContain(!result);
      }),
      { seed: 16 },
    );
  });

  it("at each side of a number, also once code has added to it or multiplied it", () => {
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 999 }), fc.integer(), fc.nat(2), (amount, limit, way) => {
        const read = [(n) => n, (n) => n + 70, (n) => n * 100][way];
        const made = comparison("order", read(amount), limit, read(amount) > limit);
        const sides = changesToTurn(made, { amount }, {}, new Set(["amount"])).map(
          ({ value }) => read(value.amount) > limit,
        );
        expect(sides).toContain(!made.result);
      }),
      { seed: 16 },
    );
  });

  it("by the length of a text or a list", () => {
    const made = comparison("order", 3, 40, false, { key: "length" });
    expect(turned(made, { text: "abc" }).map(({ text }) => text.length)).toContain(41);
    expect(turned(made, { ids: [1, 2, 3] }).map(({ ids }) => ids.length)).toContain(41);
  });

  it("by an argument that the schema does not have", () =>
    expect(turned(comparison("equals", undefined, "yes", false, { key: "approved" }), { a: "b" })).toEqual([
      { a: "b", approved: "yes" },
    ]));

  it("in no field, if it is about something else", () =>
    expect(turned(comparison("equals", "ai", "tool", false, { key: "type" }), { type: "a plain mail" })).toEqual([]));
});

describe("the samples of a pattern", () => {
  it("match it, and take each alternative", () => {
    fc.assert(
      fc.property(
        fc.uniqueArray(word, { minLength: 2, maxLength: 6 }),
        fc.constantFrom("^", "\\b", ""),
        (words, start) => {
          const pattern = `${start}(?:${words.join("|")})-\\d{2}\\s\\w+$`;
          const samples = samplesOf(pattern);
          expect(samples.filter((text) => !new RegExp(pattern).test(text))).toEqual([]);
          expect(words.filter((each) => !samples.some((text) => text.includes(`${each}-`)))).toEqual([]);
        },
      ),
      { seed: 16, numRuns: 25 },
    );
  });
});

describe("a count", () => {
  const DIMENSIONS = [
    { name: "other", step: 1, most: 100 },
    { name: "calls", step: 1, most: 100 },
  ];
  function lengthen(compare) {
    const histories = longerHistories(DIMENSIONS, [compare(0)], [compare(0)]);
    const results = [];
    let next = histories.next();
    for (; !next.done; next = histories.next([results.at(-1)])) results.push(compare(next.value.calls ?? 0));
    return { isTurned: results.some(({ result }) => result), tooFar: next.value.length, runs: results.length };
  }

  it("is taken past its limit in a few runs, or is reported as too far", () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 300 }),
        fc.integer({ min: 1, max: 5 }),
        fc.boolean(),
        (steps, rate, isExact) => {
          const compare = (calls) => {
            const [count, limit] = [4 + calls * rate, 4 + steps * rate];
            return comparison(isExact ? "equals" : "order", count, limit, isExact ? count === limit : count > limit);
          };
          const { isTurned, tooFar, runs } = lengthen(compare);
          expect([isTurned, tooFar]).toEqual(steps < 100 ? [true, 0] : [false, 1]);
          expect(runs).toBeLessThan(5);
        },
      ),
      { seed: 16 },
    );
  });

  it("is left alone if it is a time", () =>
    expect(
      lengthen((calls) => comparison("order", calls, 60_000, false, { code: "Date.now() - began > LIMIT" })).runs,
    ).toBe(0));
});

it("makes a sample of a pattern that wants a line break", () => {
  expect(samplesOf("[\\r\\n]")).toEqual([expect.stringMatching(/^[\r\n]$/)]);
});
