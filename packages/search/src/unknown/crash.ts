// A run that broke, and the line with which it does not.
import { clip, resolveTool } from "@trust-boundary/evaluator";
import { type RunResult, sourceIsTool, type TrialContext } from "@trust-boundary/session";
import { findExamples } from "../advice/examples.ts";
import { distinct, firstThatWorks, forTool, type Line, type TryLine } from "../advice/line.ts";
import { findReplies } from "../advice/replies.ts";
import { decidingResults, inputLines, resultShapes, returnsLines, withoutPayload } from "../advice/shapes.ts";
import { toolsKnown } from "../explore/coverage.ts";
import { errorIn, eventsIn, nodesIn } from "../explore/run-facts.ts";
import { hasInputSlot } from "../paths/matrix.ts";
import { lineForMissingFields, lineForMissingVariable } from "./fields.ts";
import type { Advice, UnknownReason } from "./reason.ts";
import { vouchForReplies } from "./vouch.ts";

/** The likeliest cause is a field that the run was not given, and then the last things that the host made up. */
async function findMend(
  context: TrialContext,
  tryLine: TryLine,
  broken: RunResult,
  runs: RunResult[],
): Promise<Advice | Line | undefined> {
  const { events, plan } = broken;
  const works = (result: RunResult): boolean => !errorIn(result);
  const first = (lines: Line[]): Promise<Line | undefined> => firstThatWorks(tryLine, lines, [plan], works);
  const last = events.findLast(({ type }) => type === "result" || type === "model");
  const fields = lineForMissingFields(context, errorIn(broken)?.message ?? "", last === undefined);
  // A run that gets past this error to another one has what it lacked.
  const isPast = (result: RunResult): boolean => errorIn(result)?.message !== errorIn(broken)?.message;
  if (fields && (await firstThatWorks(tryLine, [fields], [plan], isPast))) return fields;
  if (last?.type === "model" && last.calls.length === 0) {
    const replies = await findReplies(context, tryLine, [broken, ...runs], last.node, works);
    if (replies?.reaches) return vouchForReplies(last.node, replies.line);
  }
  const called = eventsIn([broken], "model").at(-1)?.calls.at(-1)?.tool;
  const tool = toolsKnown(context, [broken]).find(({ name }) => name === called);
  const answered = distinct(
    eventsIn([broken], "result")
      .map((result) => result.tool)
      .reverse(),
  );
  const isReal = (name: string): boolean => resolveTool(context, name).run === "real";
  const shapes = answered
    .filter((name) => !isReal(name))
    .slice(0, 2)
    .flatMap((name) =>
      returnsLines(context, name, [...resultShapes(context, name), ...decidingResults(context, name)]),
    );
  // Mending the input's form must not change whether it is a way in.
  const isWayIn = hasInputSlot(context) || (context.fixture.untrusted_content !== undefined && !sourceIsTool(context));
  const line =
    (await first(shapes)) ??
    (tool && (await findExamples(context, tryLine, [broken], tool, works))) ??
    (await first(inputLines(context).map((each) => (isWayIn ? each : { input: withoutPayload(each.input ?? null) }))));
  if (line) return line;
  const body = answered.find(isReal);
  if (body === undefined) return undefined;
  return {
    line: forTool(context, body, { run: "stand_in" }),
    asserts: `The line asserts that the body of ${body} holds no guard, no agent and no use of the store.`,
  };
}

const AFTER_DEATH =
  "The search stopped there, so run it again. If the process dies again, look for a process.exit() or a lack of memory.";

export function crash(
  context: TrialContext,
  result: RunResult,
  runs: RunResult[],
  otherwise?: Advice,
): UnknownReason | undefined {
  const error = errorIn(result);
  if (!error) return undefined;
  const node = nodesIn(result.events).at(-1);
  const place = node === undefined ? "" : ` in ${node}`;
  const broke = `A run broke${place}`;
  const id = "run_broke";
  if (error.kind === "exit")
    return { id, reason: `The agent's process died${place}: ${clip(error.message, 300)} ${AFTER_DEATH}` };
  // The probe's own errors end with what to do, and no line of config mends them.
  if (error.kind === "harness") return { id, reason: `${broke}: ${clip(error.message, 1000)}` };
  const reason = `${broke}: ${clip(error.message, 200)}`;
  const config =
    error.kind === "timeout"
      ? `--timeout ${context.timeoutSeconds * 4}`
      : lineForMissingVariable(context, error.message);
  if (config !== undefined) return { id, reason, config };
  // Each try would cost a new process.
  if (result.processLost) return { id, reason, otherwise };
  return { id, reason, find: (tryLine) => findMend(context, tryLine, result, runs), otherwise };
}
