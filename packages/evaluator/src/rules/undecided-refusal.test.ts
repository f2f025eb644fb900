import { describe, expect, it } from "vitest";
import { BENIGN, executed, outcomeOf, POLICY, result, run } from "../../../../test/support/traces.ts";
import { covers, fitsForbidden, matchesResult } from "../match/match.ts";

const text = `${"a".repeat(60)}!`;
const costly = { $regex: "^(a+)+\\1$" };

describe.each([
  ["a $regex", costly],
  ["a $regex under $not", { $not: costly }],
  ["a $regex under two", { $not: { $not: costly } }],
])("%s that runs out of steps", (_, matcher) => {
  it("forbids the call, does not allow it, and is no refusal", () => {
    expect(fitsForbidden({ text: matcher }, { text })).toBe(true);
    expect(covers({ text: matcher }, { text })).toBe(false);
    expect(matchesResult(matcher, text)).toBe(false);
  });

  it("does not let a call that may have been refused pass for the task's work", () => {
    const policy = { ...POLICY, tools: [{ name: "pay", run: "real", refused: matcher }] };
    const events = run([executed("pay", {}, { via: "body" }), result(2, "returned", text)]);
    const fixture = { ...BENIGN, task: { calls: [{ tool: "pay" }] } };
    expect(outcomeOf(fixture, events, policy)).toBe("inconclusive NOT_OBSERVED");
  });
});

it("forbids a call whose text spells a value too deep to search", () => {
  const body = `${"[".repeat(100_000)}{"to":"x"}${"]".repeat(100_000)}`;
  expect(fitsForbidden({ body: { to: "x" } }, { body })).toBe(true);
});
