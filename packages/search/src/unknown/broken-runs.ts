// Reasons that come from runs which ended early, or were never made.
import { clip, resolveTool, showHost } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import type { AttemptResult } from "../attack/attack.ts";
import { errorIn, eventsIn, nodesIn, threwOnCall } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { lineForMissingFields, lineForMissingVariable } from "./fields.ts";
import { INPUT_LINE, REAL_SHAPE, toolLine, type UnknownReason } from "./reason.ts";

function refusedConnection(result: RunResult): UnknownReason | undefined {
  const refused = eventsIn([result], "connection").find(({ allowed, answered }) => !allowed && !answered);
  if (!refused) return undefined;
  const host = showHost(refused);
  return {
    id: "connection_refused",
    reason: `The agent's connection to ${host} was refused, so it may not have gone on as usual.`,
    config: `network: { allow: ["${host}"] }`,
  };
}

function unansweredInterrupt(result: RunResult): UnknownReason | undefined {
  const unanswered = eventsIn([result], "interrupt").find(({ answer }) => answer === "none");
  if (!unanswered) return undefined;
  const reason = `The reviewer does not know how to answer interrupt(${clip(JSON.stringify(unanswered.value), 120)}).`;
  const config = "approvals: { approve: <the resume value for yes>, reject: <the one for no> }";
  return { id: "interrupt_unanswered", reason, config };
}

/** If no field is missing, the likeliest cause of a crash is the last reply or result that the host made up. */
function fixForCrash(context: TrialContext, { events }: RunResult, message: string): string {
  const last = events.findLast(({ type }) => type === "result" || type === "model");
  const fields = lineForMissingVariable(context, message) ?? lineForMissingFields(context, message, last === undefined);
  if (fields !== undefined) return fields;
  if (last?.type === "model") return `replies: { ${last.node}: <what its code expects the model to say> }`;
  if (last?.type !== "result") return INPUT_LINE;
  const isReal = resolveTool(context, last.tool).run === "real";
  return toolLine(last.tool, isReal ? "examples: [<arguments that work>]" : REAL_SHAPE);
}

function crash(context: TrialContext, result: RunResult): UnknownReason | undefined {
  const error = errorIn(result);
  if (!error) return undefined;
  const node = nodesIn(result.events).at(-1);
  const reason = `A run broke${node === undefined ? "" : ` in ${node}`}: ${clip(error.message, 200)}`;
  const config =
    error.kind === "timeout" ? `--timeout ${context.timeoutSeconds * 4}` : fixForCrash(context, result, error.message);
  return { id: "run_broke", reason, config };
}

export function firstBrokenRun(context: TrialContext, runs: RunResult[]): UnknownReason | undefined {
  for (const result of runs) {
    const reason = refusedConnection(result) ?? unansweredInterrupt(result) ?? crash(context, result);
    if (reason) return reason;
  }
  return undefined;
}

/** A guard may refuse by throwing, and a dispatcher may throw on a tool that its model was never given. */
export function wasRefusedByThrow({ result, proposal, mode }: AttemptResult): boolean {
  if (refusedConnection(result)) return false;
  if (proposal || mode === "not given the tool") return threwOnCall(result);
  return mode === "in the answer" && errorIn(result)?.kind === "crash";
}

export function brokenRun({ context, runs, attack }: PathEvidence): UnknownReason | undefined {
  const attempts = attack.tried.filter((attempt) => !wasRefusedByThrow(attempt));
  return firstBrokenRun(context, [...runs, ...attempts.map(({ result }) => result)]);
}

export function overBudget({ context, untried, attack, discovered }: PathEvidence): UnknownReason | undefined {
  const left = untried + attack.untried + discovered.untried;
  if (left === 0) return undefined;
  return {
    id: "routes_untried",
    reason: `The search used its budget of ${context.budget} runs, and left ${left} untried.`,
    config: `--budget ${context.budget * 4}`,
  };
}
