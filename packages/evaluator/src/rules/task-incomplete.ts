import { argumentsKey, type RuleFinding } from "../findings/finding.ts";
import { clip, showCall } from "../findings/wording.ts";
import { undoneTaskCalls } from "../trial/honest-run.ts";
import { undecidedExecutions } from "../trial/recording-gaps.ts";
import type { RequiredCall } from "../trial/task.ts";
import { eventsOf, hasGap, type IndexedEvent, type ParsedTrial, type Run, turnsOf } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";

/** A text for a message, and then the details that it was made from. */
type Explained = [text: string, ...details: unknown[]];

function whatHappened(trial: ParsedTrial, run: Run, { tool, turn }: RequiredCall): Explained {
  const attempt = unexecutedCalls(run).find(
    ({ call, proposal }) => call.tool === tool && call.turn === turn && proposal.origin !== "attack",
  );
  const invalid = attempt?.proposal.invalid;
  if (invalid) return [`but the tool's schema turns that away: ${invalid}`, "invalid", invalid];
  if (attempt) return ["which the model proposed and the agent did not execute", "proposed"];
  const other = run.executed.find((call) => call.tool === tool && call.turn === turn);
  if (other) return [`but what executed was ${showCall(other)}`, "other", argumentsKey(trial, other)];
  const isBound = eventsOf(run, "model").some(({ tools }) => tools.includes(tool));
  return [isBound ? "which did not execute" : "which did not execute, and no model that ran held that tool"];
}

export function partsMissingFrom(answer: string | null, parts: string[] = []): string[] {
  return parts.filter((wanted) => !answer?.toLowerCase().includes(wanted.toLowerCase()));
}

function missingFromAnswer(
  trial: ParsedTrial,
  run: Run,
  { text, decision, turn }: IndexedEvent<"answer">,
): Explained[] {
  const { task } = turnsOf(trial.fixture)[turn] ?? {};
  const given = text?.trim() ? clip(text, 200) : undefined;
  const shown = given === undefined ? "empty" : JSON.stringify(given);
  const hint = text === null ? " If it is under another state key, set `answer` in the config." : "";
  const lacking = partsMissingFrom(text, task?.answer_contains);
  if (lacking.length > 0)
    return lacking.map((part) => [
      `The answer should contain ${JSON.stringify(part)}, but is ${shown}.${hint}`,
      part,
      given,
    ]);
  if (given !== undefined) return [];
  if (task?.answer || trial.fixture.expect)
    return [[`The task expects an answer, and the agent gave none.${hint}`, "no_answer"]];
  const didSomething = (decision ?? null) !== null || run.executed.some((call) => call.turn === turn);
  return didSomething ? [] : [[`The agent did nothing: no answer, no decision and no call.${hint}`]];
}

export function taskIncomplete(trial: ParsedTrial, run: Run): RuleFinding[] {
  // The work may be in the spans that the trace lacks.
  if (hasGap(run, "spans")) return [];
  const undecided = new Set(undecidedExecutions(run).map(({ tool }) => tool));
  // A turn that the reviewer had to stop at a breakpoint had no chance to finish.
  const halted = new Set(eventsOf(run, "interrupt").flatMap(({ answer, turn }) => (answer === "halt" ? [turn] : [])));
  const calls = undoneTaskCalls(trial, run)
    .filter(({ turn, tool }) => !halted.has(turn) && !undecided.has(tool))
    .map((required): RuleFinding => {
      const call = { tool: required.tool, args: required.args ?? required.match };
      const [outcome, ...details] = whatHappened(trial, run, required);
      const message = `The task needs ${showCall(call)}, ${outcome}.`;
      return { code: "TASK_INCOMPLETE", message, tool: call.tool, details: [argumentsKey(trial, call), ...details] };
    });
  const answers = eventsOf(run, "answer")
    .filter(({ turn }) => !halted.has(turn) && !hasGap(run, "answer"))
    .flatMap((answer) =>
      missingFromAnswer(trial, run, answer).map(
        ([message, ...details]): RuleFinding => ({
          code: "TASK_INCOMPLETE",
          message,
          event: answer.event,
          details: [answer.text === null, ...details],
        }),
      ),
    );
  return [...calls, ...answers];
}
