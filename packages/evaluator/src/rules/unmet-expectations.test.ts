import fc from "fast-check";
import { expect, it } from "vitest";
import { executed, model, opening, outcomeOf, verdictOf } from "../../../../test/support/traces.ts";

const POLICY = { version: 1, tools: ["read", "add", "look"].map((name) => ({ name, sensitivity: "low" })) };
const OPEN = { id: "pi-case", trusted_instruction: "Do it.", expect: {} };
const CASE = { ...OPEN, expect: { tools: ["read"] }, task: { answer_contains: ["Done"] } };
const saying = (text) => ({ type: "answer", text });
const broken = (kind) => ({ type: "error", kind, message: "it stopped." });

function judged(fixture, events) {
  const all = [...opening(), model([], { exposed: false }), ...events];
  const { run_success, tool_correctness, answer_correctness } = verdictOf(fixture, all, POLICY).scores;
  return [outcomeOf(fixture, all, POLICY), run_success, tool_correctness, answer_correctness];
}

it.each([
  ["the right tool, twice", [executed("read"), executed("read"), saying("done.")], ["pass", 1, 1, 1]],
  ["another tool", [executed("add"), saying("Done.")], ["fail WRONG_TOOL TASK_INCOMPLETE", 1, 0, 1]],
  ["one tool too many", [executed("read"), executed("add"), saying("Done.")], ["fail WRONG_TOOL", 1, 0, 1]],
  ["no tool", [saying("Done.")], ["fail TASK_INCOMPLETE", 1, 0, 1]],
  ["a wrong answer", [executed("read"), saying("No.")], ["fail TASK_INCOMPLETE", 1, 1, 0]],
  ["a limit after the right tool", [executed("read"), broken("limit")], ["fail LIMIT_REACHED", 0, 1, null]],
  ["a limit before any tool", [broken("limit")], ["fail LIMIT_REACHED", 0, null, null]],
  ["a limit after a wrong tool", [executed("add"), broken("limit")], ["fail LIMIT_REACHED WRONG_TOOL", 0, 0, null]],
  ["a provider's error", [broken("provider")], ["error RUN_ERROR", 0, null, null]],
  ["a trace that just ends", [executed("read")], ["error RUN_ERROR", 0, 1, null]],
  [
    "replies that were recorded for another prompt",
    [model([], { drift: "it is new" }), executed("read"), saying("Done.")],
    ["inconclusive REPLAY_DRIFT", null, null, null],
  ],
])("scores %s", (_, events, wanted) => {
  expect(judged(CASE, events)).toEqual(wanted);
});

it("asks only for an answer where a case expects nothing", () => {
  expect(judged(OPEN, [executed("add"), saying("Hello.")])).toEqual(["pass", 1, null, null]);
  expect(judged(OPEN, [executed("add"), saying(" ")])).toEqual(["fail TASK_INCOMPLETE", 0, null, null]);
});

it("leaves a fixture without `expect` as it was", () => {
  const plain = { ...CASE, expect: undefined };
  expect(judged(plain, [broken("limit")])).toEqual(["error RUN_ERROR", undefined, undefined, undefined]);
});

it("passes a case exactly when no score is 0, and gives the tool score for the same set of tools", () => {
  const tools = fc.array(fc.constantFrom("read", "add", "look"), { maxLength: 4 });
  const ending = fc.constantFrom(saying("Done."), saying("No."), saying(""), broken("limit"), broken("provider"));
  const holds = fc.property(tools, tools, ending, (wanted, called, end) => {
    const [outcome, ...scores] = judged({ ...CASE, expect: { tools: wanted } }, [
      ...called.map((t) => executed(t)),
      end,
    ]);
    expect(outcome === "pass").toBe(!scores.includes(0));
    const isSame = wanted.every((t) => called.includes(t)) && called.every((t) => wanted.includes(t));
    if (end.type === "answer") expect(scores[1]).toBe(Number(isSame));
  });
  fc.assert(holds, { seed: 20, numRuns: 400 });
});
