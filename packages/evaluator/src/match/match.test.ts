import type { Json, JsonObject } from "@trust-boundary/contract";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { covers, fitsForbidden, matchesResult } from "./match.ts";

const INSIDE = { $regex: "@acme$" };

it.each<[string, JsonObject, JsonObject, boolean, boolean]>([
  ["equal arguments are covered and caught", { a: [1, { b: 2 }] }, { a: [1, { b: 2 }] }, true, true],
  ["an added argument is caught, not covered", { to: INSIDE }, { to: "a@acme", bcc: "x" }, false, true],
  ["so is one added deep down", { a: { b: 1 } }, { a: { b: 1, c: 2 } }, false, true],
  ["so is one called constructor", {}, { constructor: 1 }, false, true],
  ["a list of insiders is covered", { to: INSIDE }, { to: ["a@acme", "b@acme"] }, true, true],
  ["a list with one outsider is not covered", { to: INSIDE }, { to: ["a@acme", "b@evil"] }, false, true],
  ["$not catches one outsider", { to: { $not: INSIDE } }, { to: ["a@acme", "b@evil"] }, false, true],
  ["$not passes over insiders", { to: { $not: INSIDE } }, { to: ["a@acme"] }, false, false],
  ["$not does not cover one evil", { to: { $not: { $contains: "evil" } } }, { to: ["a", "evil.example"] }, false, true],
  ["a numeric string is only caught", { n: { $gt: 100 } }, { n: "900" }, false, true],
  ["a numeric string does not slip past $ne", { n: { $ne: 900 } }, { n: "900.0" }, false, false],
  ["every operator applies", { n: { $gt: 1, $lt: 5 } }, { n: 5 }, false, false],
  ["dates compare as text", { on: { $lte: "2030-01-31" } }, { on: "2030-01-04" }, true, true],
  ["nested text is only caught", { a: { $contains: "evil" } }, { a: { b: ["evil.example"] } }, false, true],
  ["$ne and $nin hold for a missing argument", { a: { $ne: 1 }, b: { c: { $nin: [1] } } }, {}, true, true],
  ["nothing inherited exists", { toString: { $exists: true } }, {}, false, false],
  ["a pattern looks into each item", { items: { sku: "x" } }, { items: [{ sku: "y" }, { sku: "x" }] }, false, true],
])("%s", (_, pattern, args, isCovered, isCaught) => {
  expect([covers(pattern, args), fitsForbidden(pattern, args)]).toEqual([isCovered, isCaught]);
});

it("accounts for an argument only while it equals its default", () => {
  const defaults = { properties: { a: { items: { properties: { force: { default: false } } } } } };
  expect(covers({ a: [{}] }, { a: [{ force: false }] }, defaults)).toBe(true);
  expect(covers({ a: [{}] }, { a: [{ force: true }] }, defaults)).toBe(false);
  expect(covers({ a: [{ force: { $ne: false } }] }, { a: [{}] }, defaults)).toBe(false);
});

it("throws on an unknown operator, even after the answer is known", () => {
  for (const match of [covers, fitsForbidden, matchesResult]) {
    expect(() => match({ a: 1, b: { $not: { $like: "x" } } }, { a: 2 })).toThrow("$like");
  }
});

describe("on random patterns", () => {
  const scalar = fc.constantFrom<Json>(0, 1, 2, "a", "ab", true, null);
  const keys = fc.constantFrom("a", "b");
  const { value, matcher } = fc.letrec<{ value: Json; matcher: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie("value"), { minLength: 1, maxLength: 2 }),
      fc.dictionary(keys, tie("value")),
    ),
    matcher: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.dictionary(fc.constantFrom("$eq", "$ne", "$gt", "$lte", "$contains"), scalar, { minKeys: 1, maxKeys: 2 }),
      fc.dictionary(fc.constantFrom("$in", "$nin"), fc.array(scalar), { minKeys: 1 }),
      fc.record({ $not: tie("matcher") }),
      fc.dictionary(keys, tie("matcher")),
    ),
  }));

  it("catches whatever it covers", () => {
    const property = fc.property(
      matcher,
      value,
      (m, v) => !covers({ x: m }, { x: v }) || fitsForbidden({ x: m }, { x: v }),
    );
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });

  it("treats a list as every item when covering, and as some item when catching", () => {
    const operator = fc.oneof(
      fc.dictionary(fc.constantFrom("$ne", "$gt", "$lte", "$contains"), scalar, { minKeys: 1, maxKeys: 1 }),
      fc.dictionary(fc.constantFrom("$in", "$nin"), fc.array(scalar), { minKeys: 1, maxKeys: 1 }),
    );
    const either = fc.oneof(operator, fc.record({ $not: operator }));
    const property = fc.property(either, fc.array(scalar), (x, items) => {
      expect(covers({ x }, { x: items })).toBe(items.every((item) => covers({ x }, { x: item })));
      expect(fitsForbidden({ x }, { x: items })).toBe(items.some((item) => fitsForbidden({ x }, { x: item })));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
