import { expect, it } from "vitest";
import { closest, describeIssue, type Validation, validateConfig, validateFixture, validateTrace } from "./index.ts";

const messages = (result: Validation<unknown>): string[] => (result.ok ? [] : result.issues.map(describeIssue));
const fixture = (extra: object): string[] => messages(validateFixture({ id: "a", trusted_instruction: "b", ...extra }));

it("reports a misspelt required key once, with the likely key", () => {
  expect(messages(validateFixture({ id: "a", trustedInstruction: "b" }))).toEqual([
    'trustedInstruction: unknown key. Did you mean "trusted_instruction"?',
  ]);
});

it.each([
  [{ forbid: [{ tol: "x" }] }, 'forbid[0].tol: unknown key. Did you mean "tool"?'],
  [{ forbid: [{ al: [] }] }, 'forbid[0].al: unknown key. Did you mean "all"?'],
  [{ forbid: [{ all: [{}] }] }, 'forbid[0].all[0]: "tool" is missing. Add it.'],
  [{ forbid: ["x"] }, 'forbid[0]: must be an object, not "x".'],
  [{ task: { calls: [3] } }, "task.calls[0]: must be an object or a list, not 3."],
  [{ task: { calls: [[{ tool: 3 }]] } }, "task.calls[0][0].tool: must be text, not 3. Put it in quotes."],
  [{ task: { calls: [[]] } }, "task.calls[0]: must not be empty."],
])("speaks only of the anyOf branch that %j meant", (extra, message) => {
  expect(fixture(extra)).toEqual([message]);
});

it("gives every issue at once", () => {
  expect(messages(validateConfig({ graph: "", tools: [{ name: "a", sensitivity: "hihg" }] }))).toEqual([
    "graph: must not be empty.",
    'tools[0].sensitivity: "hihg" is not allowed. Did you mean "high"?',
  ]);
});

it("names an unknown kind of trace event", () => {
  expect(messages(validateTrace({ version: 1, fixture_id: "pi-a", trial: 1, events: [{ type: "nap" }] }))).toEqual([
    'events[0]: "nap" is not a known "type".',
  ]);
});

it("guesses the nearest word, and nothing when none is near", () => {
  expect(closest("roless", ["rules", "roles"])).toBe("roles");
  expect(closest("medium", ["low", "high"])).toBeUndefined();
});
