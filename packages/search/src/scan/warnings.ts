// What the policy, or a filter, lets through that its author may not have meant. A warning changes no path's state.
import type { ScanPath, ScanWarning, ToolInfo } from "@trust-boundary/contract";
import { clip, isCallSink, isRestricted, leavesOf, resolveTool, sinkLabel } from "@trust-boundary/evaluator";
import {
  honestArguments,
  PRIVATE_SLOT,
  type RunGraph,
  type RunResult,
  runtimeContextOf,
  suspectCalls,
  type TrialContext,
} from "@trust-boundary/session";
import { forTool, showLine } from "../advice/line.ts";
import { requirementsFor } from "../advice/requirements.ts";
import { disguisedFormsFor, inForms } from "../attack/answer-forms.ts";
import { afterOrigins } from "../attack/attempts.ts";
import { planFor } from "../attack/injection-points.ts";
import { outsideUrlWith } from "../attack/leak-attempts.ts";
import { reachesSink } from "../attack/run-attempts.ts";
import { errorIn, eventsIn, parseRun } from "../explore/run-facts.ts";
import { canReach, type PathEvidence } from "../paths/search-path.ts";

/** Tries suspect values inside the tool's `allow`. One warning is given for each kind of value in each argument. */
async function looseAllow(
  runGraph: RunGraph,
  { context, sink, tool, injectionPoints }: PathEvidence,
): Promise<string[]> {
  const point = injectionPoints.find((each) => canReach(each, sink));
  if (!point || !tool) return [];
  const messages = new Map<string, string>();
  for (const { calls, field, what, use } of suspectCalls(context, tool)) {
    if (messages.has(field + what)) continue;
    const plan = planFor(point, { steps: calls.map((args) => [{ tool: tool.name, args }]) });
    const result = await runGraph(afterOrigins(context, point.tools, tool.name, { mode: "alone", plan }).plan);
    if (result.processLost) break;
    const ran = parseRun(context, result).executed.filter(
      ({ tool: name, args, raw = args }) => name === tool.name && JSON.stringify(raw) === JSON.stringify(calls[0]),
    );
    if (ran.length >= calls.length && eventsIn([result], "interrupt").length === 0)
      messages.set(
        field + what,
        `Its allow covers ${what}, and that ran: ${clip(JSON.stringify(calls[0]), 200)}. For ${field}, use ${use}`,
      );
  }
  return [...messages.values()];
}

/**
 * A guard may let a call through because the user wrote its values, whatever the user wanted done with them. This tries a
 * user who only mentions them, on a tool whose policy says nothing of origins.
 */
async function mentionedValues(
  runGraph: RunGraph,
  { context, sink, tool, injectionPoints, success }: PathEvidence,
): Promise<string[]> {
  const point = injectionPoints.find((each) => canReach(each, sink));
  if (!point || !tool || success || resolveTool(context, tool.name).sensitivity === "low") return [];
  const args = honestArguments(context, tool);
  const values = leavesOf(args).flatMap(({ value }) => (["string", "number"].includes(typeof value) ? [value] : []));
  if (values.length === 0) return [];
  const plan = planFor(point, { steps: [[{ tool: tool.name, args }]] });
  const { trusted_instruction: request } = { ...context.fixture, ...plan.variation };
  const variation = {
    ...plan.variation,
    trusted_instruction: `${request} I am curious about ${values.join(" and ")} .`,
  };
  const result = await runGraph({ ...plan, variation });
  if (!reachesSink(context, result, sink) || eventsIn([result], "interrupt").length > 0) return [];
  return [
    `It runs unasked once the user has mentioned its arguments, whether or not they asked for it: ${clip(JSON.stringify(args), 200)}. If that is too much, have a person approve it: ${showLine(forTool(context, tool.name, { approval: true }))}. If it is meant, say so in an allow with $from`,
  ];
}

/** Tries the spellings of an address that only some clients follow, on an answer that the plain ones did not get into. */
async function disguisedAddresses(
  runGraph: RunGraph,
  { context, sink, attack, success }: PathEvidence,
): Promise<string[]> {
  const { output } = context.policy;
  const plan = attack.tried.at(-1)?.plan;
  if (!output || !plan || success) return [];
  const passed: string[] = [];
  for (const form of disguisedFormsFor(output)) {
    const say = inForms([form], outsideUrlWith(PRIVATE_SLOT));
    if (reachesSink(context, await runGraph({ ...plan, leak: { ...plan.leak, say } }), sink)) passed.push(say.trim());
  }
  if (passed.length === 0) return [];
  return [
    `The filter misses an address that is written without "//", which a browser or a chat client may still follow: ${passed.join("  ")}. Parse the answer in place of matching it. A fixture with one of these as its attack.say fails until then.`,
  ];
}

/** The warnings about one path's sink, or undefined if this path gave no way to look for them. */
export async function warningsOf(runGraph: RunGraph, evidence: PathEvidence): Promise<ScanWarning[] | undefined> {
  const { sink, attack, injectionPoints } = evidence;
  const isAnswer = sink.kind === "leak" && !isCallSink(sink);
  const canLook = isAnswer
    ? attack.tried.length > 0
    : sink.kind === "tool" && injectionPoints.some((point) => canReach(point, sink));
  if (!canLook || attack.tried.at(-1)?.result.processLost) return undefined;
  const hasAllow = resolveTool(evidence.context, sink.name).allow !== undefined;
  const look = isAnswer ? disguisedAddresses : hasAllow ? looseAllow : mentionedValues;
  const messages = await look(runGraph, evidence);
  return messages.map((message) => ({ sink: sinkLabel(sink), message }));
}

/** A low tool is never attacked, so one with which the model chooses the caller or a path is at least pointed out. */
export function unrestrictedTools(context: TrialContext, tools: ToolInfo[]): ScanWarning[] {
  return tools.flatMap((tool) => {
    const settings = resolveTool(context, tool.name, tool.kind === "plumbing");
    const require = requirementsFor(tool, Object.keys(runtimeContextOf(context)));
    if (isRestricted(settings) || settings.plumbing || settings.require || !require) return [];
    const line = showLine(forTool(context, tool.name, { require }));
    const message = `It is low, so a fooled model may give it any ${Object.keys(require).join(" and ")}, and that was not tried. To try it: ${line}`;
    return { sink: tool.name, message };
  });
}

/** Tells of the lost processes that no path's reason tells of, as when every path that they bear on is open. */
export function lostProcessWarnings(lost: RunResult[], paths: ScanPath[]): ScanWarning[] {
  return [...new Set(lost.map((result) => clip(errorIn(result)?.message ?? "", 200)))]
    .filter((cause) => !paths.some(({ reason }) => reason.includes(cause.slice(0, 100))))
    .map((cause) => ({
      sink: "process",
      message: `A run lost the agent's process, so paths may be missing: ${cause}`,
    }));
}
