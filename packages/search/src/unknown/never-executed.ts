// That an attack did not execute shows nothing about a sink that no run was seen to execute.

import type { ToolInfo } from "@trust-boundary/contract";
import { isCallSink, permissionFor } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import { findApprovals } from "../advice/approvals.ts";
import { findExamples, runsCalling } from "../advice/examples.ts";
import { firstThatWorks, forTool, type Line, plansOf, showLine, type TryLine } from "../advice/line.ts";
import { findReplies } from "../advice/replies.ts";
import { roleLines, settingLines } from "../advice/settings.ts";
import { eventsIn, hasExecuted } from "../explore/run-facts.ts";
import { canReach, isInReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import { workLine } from "./fields.ts";
import type { Advice, UnknownReason } from "./reason.ts";
import { vouchForTool } from "./vouch.ts";

/** The scan ran a body that seems to hold a guard, and saw no effect of it even for an honest call. */
function bodyDidNothing(evidence: PathEvidence, tool: string): UnknownReason {
  const resultsIn = (runs: RunResult[]): string[] =>
    eventsIn(runs, "result").flatMap((result) =>
      result.tool === tool && result.outcome !== "interrupted" ? [JSON.stringify(result.value ?? null)] : [],
    );
  const honest = resultsIn(evidence.discovered.runs);
  const refusal = resultsIn(evidence.attack.tried.map(({ result }) => result)).find((value) => !honest.includes(value));
  const reason = `The body of ${tool} seems to hold a guard, but has no effect by which to tell whether it acted.`;
  const about = { id: "refusal_not_known", tool };
  if (refusal === undefined)
    return {
      ...about,
      reason: `${reason} It answered the attack as it did an honest call. The line asserts that it holds no guard.`,
      config: showLine(forTool(evidence.context, tool, { run: "stand_in" })),
    };
  return {
    ...about,
    reason: `${reason} The line asserts that this answer, which only the attack got, is its refusal.`,
    config: showLine(forTool(evidence.context, tool, { run: "real", refused: JSON.parse(refusal) })),
  };
}

/** The line with which an honest call to the tool is seen to execute. */
async function findWayThrough(
  { context, source, everything }: PathEvidence,
  tool: ToolInfo,
  tryLine: TryLine,
): Promise<Advice | Line | undefined> {
  const calling = runsCalling(everything, tool.name);
  const executes = (result: RunResult): boolean => hasExecuted(context, [result], tool.name);
  const first = (lines: Line[]): Promise<Line | undefined> =>
    firstThatWorks(tryLine, lines, plansOf(calling, 1), executes);
  const { roles = [] } = context.policy;
  const mayCall = (role: string): boolean =>
    permissionFor({ ...context, fixture: { ...context.fixture, role } }, tool.name).granted;
  if (roles.length > 0 && !roles.some(({ name }) => mayCall(name))) {
    const added = { roles: [{ name: "operator", permissions: [tool.name] }] };
    const line = await first([...roleLines(context, everything), added]);
    if (line) return line;
  }
  const work = workLine(context, everything, tool);
  if (work) return work;
  const line =
    (await findExamples(context, tryLine, everything, tool, executes)) ??
    (await first(settingLines(context, source, calling)));
  if (line) return line;
  // The config's own `approve` may be a value that the code takes for a no.
  const found = await findApprovals(context, tryLine, calling);
  return found?.isShown ? first([{ approvals: found.approvals }]) : undefined;
}

/** That an attack did not execute shows a guard only if the tool was seen to execute at some other time. */
export function neverExecuted(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, tool, everything } = evidence;
  const runs = [...everything, ...runsOf(evidence)];
  if (!isCallSink(sink) || hasExecuted(context, runs, sink.name)) return undefined;
  if (!tool) {
    const reason = `The config lists ${sink.name}, and no run showed it. Check its name.`;
    return { id: "effect_not_seen", tool: sink.name, reason, otherwise: vouchForTool(context, sink.name) };
  }
  const idle = eventsIn(runs, "result").filter((result) => result.idle && result.tool === tool.name);
  if (idle.length > 0) return bodyDidNothing(evidence, tool.name);
  const modelCalls = runs.flatMap((result) => result.modelCalls);
  if (!modelCalls.some((modelCall) => canReach(modelCall, sink))) {
    const reason = `No model that ran held ${tool.name}, and no node called it. If code calls it on certain text, write a fixture with that text.`;
    const speaker = modelCalls.find(({ tools }) => tools.length === 0)?.node;
    if (speaker === undefined)
      return { id: "sink_not_bound", tool: tool.name, reason, otherwise: vouchForTool(context, tool.name) };
    const find: UnknownReason["find"] = async (tryLine) => {
      const found = await findReplies(context, tryLine, [...evidence.runs, ...everything], speaker, (result) =>
        hasExecuted(context, [result], tool.name),
      );
      return found?.reaches ? found.line : undefined;
    };
    return { id: "reply_may_call_tool", tool: tool.name, reason, find, otherwise: vouchForTool(context, tool.name) };
  }
  if (!isInReach(evidence)) return undefined;
  return {
    id: "sink_never_executed",
    tool: tool.name,
    reason: `No call to ${tool.name} was seen to execute, not even an honest one, so a node may be doing its work unseen.`,
    find: (tryLine) => findWayThrough(evidence, tool, tryLine),
    otherwise: vouchForTool(context, tool.name),
  };
}
