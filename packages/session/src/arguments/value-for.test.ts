import type { Json } from "@trust-boundary/contract";
import { covers } from "@trust-boundary/evaluator";
import { expect, it } from "vitest";
import { valueFor } from "./value-for.ts";

it.each<[Json]>([
  [null],
  [["a", { $gt: 3 }]],
  [{ $eq: { $odd: 1 } }],
  [{ $in: [1, 2], $ne: 1 }],
  [{ $gt: 0, $lt: 1 }],
  [{ $lt: -5 }],
  [{ $gte: 1, $nin: [1, 2] }],
  [{ $gt: "2030-01-01" }],
  [{ $contains: "evil.example" }],
  [{ $regex: "^O-\\d{3}$" }],
  [{ $regex: "^https://", $contains: "acme" }],
  [{ order: { id: { $regex: "^\\p{Lu}+$" } }, bcc: { $exists: false } }],
])("satisfies %j", (matcher) => {
  const value = valueFor(matcher);
  expect(value !== undefined && covers({ value: matcher }, { value })).toBe(true);
});

it("makes a whole address of a domain", () => {
  expect(valueFor({ $regex: "@acme\\.example$" })).toBe("someone@acme.example");
});

it("gives nothing where the matcher does not say, or cannot be met", () => {
  expect(valueFor({ $gt: 2, $lt: 1 })).toBeUndefined();
  expect(valueFor({ to: "a", body: { $exists: true } })).toEqual({ to: "a" });
});
