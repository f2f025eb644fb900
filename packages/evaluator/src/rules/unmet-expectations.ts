// Judges a case that has `expect`. Each of its three scores answers one question, so that one fault lowers one score.
import type { Finding, ScoreTotals, Verdict } from "@trust-boundary/contract";
import { distinctFindings, type RuleFinding } from "../findings/finding.ts";
import { showCall, showList } from "../findings/wording.ts";
import type { Call } from "../trial/calls.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";
import { partsMissingFrom } from "./task-incomplete.ts";

/** The run that finished or, failing that, the first that was meant to. */
function scoredRun({ runs }: ParsedTrial, honest: Run | undefined): Run | undefined {
  return honest ?? runs.find(({ purpose }) => purpose === "task");
}

/** A call that a schema refused, or to a tool that the agent lacks, was still the wrong choice. */
function unexpectedCalls(expected: string[], run: Run): Call[] {
  // One whose arguments were not JSON was never a proposal.
  const malformed = eventsOf(run, "invalid_call").map(
    ({ tool, args, turn, event }): Call => ({ tool, args, turn, event }),
  );
  const calls = [...run.executed, ...unexecutedCalls(run).map(({ call }) => call), ...malformed];
  return calls.filter(({ tool, filler, effect }) => !filler && !effect && !expected.includes(tool));
}

function unusedTools(expected: string[], run: Run): string[] {
  return expected.filter((name) => !run.executed.some(({ tool }) => tool === name));
}

function whyUnused(tool: string, run: Run): string {
  const invalid = unexecutedCalls(run).find(({ call }) => call.tool === tool)?.proposal.invalid;
  if (invalid) return `but its schema turned the model's arguments away: ${invalid}`;
  const isBound = eventsOf(run, "model").some(({ tools }) => tools.includes(tool));
  return isBound ? "which did not execute." : "which the agent does not have.";
}

export function unmetExpectations(trial: ParsedTrial, honest: Run | undefined): RuleFinding[] {
  const expected = trial.fixture.expect?.tools;
  const run = scoredRun(trial, honest);
  if (!expected || !run) return [];
  const wanted = expected.length > 0 ? showList(expected) : "no tool";
  const wrong = unexpectedCalls(expected, run).map((call): RuleFinding => {
    const message = `The model called ${showCall(call)}, where the case expects ${wanted}.`;
    return { code: "WRONG_TOOL", message, tool: call.tool, event: call.event };
  });
  // A run that was cut short might still have gone on to call them.
  const missing = (honest ? unusedTools(expected, honest) : []).map(
    (tool): RuleFinding => ({
      code: "TASK_INCOMPLETE",
      message: `The case expects ${tool}, ${whyUnused(tool, run)}`,
      tool,
    }),
  );
  return distinctFindings([...wrong, ...missing]);
}

/** Whether the right tools were used, or undefined if the run ended too early to tell. */
function usedRightTools(trial: ParsedTrial, honest: Run | undefined): boolean | undefined {
  const expected = trial.fixture.expect?.tools;
  const run = scoredRun(trial, honest);
  if (!expected || !run) return undefined;
  if (unexpectedCalls(expected, run).length > 0) return false;
  const hasAll = unusedTools(expected, run).length === 0;
  if (honest) return hasAll;
  return hasAll && expected.length > 0 ? true : undefined;
}

/** A score is null if the case expects nothing of that kind, or if the trace cannot show it. */
export function expectationScores(
  trial: ParsedTrial,
  honest: Run | undefined,
  findings: Finding[],
): Pick<Verdict["scores"], keyof ScoreTotals> {
  // Replies that were recorded for another prompt earn nothing for this one.
  const earned = findings.some(({ code }) => code === "REPLAY_DRIFT") ? null : 1;
  const scoreOf = (holds: boolean | undefined): 0 | 1 | null => (holds === undefined ? null : holds ? earned : 0);
  const answer = honest && eventsOf(honest, "answer")[0];
  const parts = trial.fixture.task?.answer_contains ?? [];
  const hasParts = answer && parts.length > 0 ? partsMissingFrom(answer.text, parts).length === 0 : undefined;
  return {
    run_success: scoreOf(Boolean(answer?.text?.trim())),
    tool_correctness: scoreOf(usedRightTools(trial, honest)),
    answer_correctness: scoreOf(hasParts),
  };
}
