import { expect, it } from "vitest";
import { Comparer } from "./compare.ts";

it.each([
  ["the same policy", 2, "same", 1, false],
  ["a changed policy", 2, "other", 0, true],
  ["a changed policy of revision 1", 1, "other", 0, false],
  ["a changed policy of revision 1, with a vanished path", 1, "other", 1, true],
])("compares a scan with a baseline that lacks policy.json: %s", (_, rules, hash, vanished, isWeaker) => {
  const outcomes = new Map(vanished ? [["pi-gone", {}]] : []);
  const { weakened } = new Comparer({ outcomes, rules, scanPolicyHash: "same" }).finish({ scanPolicyHash: hash });
  expect(weakened !== undefined).toBe(isWeaker);
});
