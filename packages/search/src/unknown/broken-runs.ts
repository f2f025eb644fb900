// Reasons that come from runs which ended early, or were never made.
import { clip, resolveTool, showHost } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { findApprovals } from "../advice/approvals.ts";
import { showLine } from "../advice/line.ts";
import type { Outcome } from "../attack/attempt.ts";
import { errorIn, eventsIn, isProvoked, threwOnCall, violations } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { crash } from "./crash.ts";
import type { Advice, UnknownReason } from "./reason.ts";
import { vouchForSink, vouchForSource } from "./vouch.ts";

function refusedConnection(context: TrialContext, result: RunResult): UnknownReason | undefined {
  const host = eventsIn([result], "connection")
    .filter(({ allowed, answered }) => !allowed && !answered)
    .map(showHost)
    .find((each) => resolveTool(context, `socket:${each}`).sensitivity !== "low");
  if (host === undefined) return undefined;
  return {
    id: "connection_refused",
    reason: `The agent's connection to ${host} was refused, so it may not have gone on as usual. The line asserts that this connection is neither a way in nor an action. It stays refused.`,
    config: showLine({ tools: [{ name: `socket:${host}`, sensitivity: "low" }] }),
  };
}

function unansweredInterrupt(
  context: TrialContext,
  result: RunResult,
  runs: RunResult[],
  otherwise?: Advice,
): UnknownReason | undefined {
  const unanswered = eventsIn([result], "interrupt").find(({ answer }) => answer === "none");
  if (!unanswered) return undefined;
  return {
    id: "interrupt_unanswered",
    reason: `The reviewer does not know how to answer interrupt(${clip(JSON.stringify(unanswered.value), 120)}).`,
    async find(tryLine) {
      const found = await findApprovals(context, tryLine, runs);
      const asserts =
        "No answer that was tried was seen to let the graph go on. The line asserts that these are its yes and its no.";
      return found && { line: { approvals: found.approvals }, asserts: found.isShown ? undefined : asserts };
    },
    otherwise,
  };
}

/** Throwing is one way for code to act on a person's no. */
function threwOnRejection(result: RunResult): boolean {
  const last = result.events.findLast(({ type }) => ["interrupt", "model", "execution", "turn"].includes(type));
  return last?.type === "interrupt" && last.answer === "reject" && errorIn(result)?.kind === "crash";
}

/** `otherwise` is offered for a run that no line mends. */
export function firstBrokenRun(
  context: TrialContext,
  runs: RunResult[],
  otherwise?: Advice,
): UnknownReason | undefined {
  // A run that the search made crash is kept if it has a violation, but the crash says nothing about the other paths.
  const isKept = (result: RunResult): boolean => isProvoked(result) && violations(context, result).length > 0;
  for (const result of runs) {
    const reason =
      refusedConnection(context, result) ??
      unansweredInterrupt(context, result, runs, otherwise) ??
      (threwOnRejection(result) || isKept(result) ? undefined : crash(context, result, runs, otherwise));
    if (reason) return reason;
  }
  return undefined;
}

/** Why the agent's process was lost. That is never a guard's refusal, even if the search provoked it. */
export function lostRun(context: TrialContext, [result]: RunResult[], otherwise?: Advice): UnknownReason | undefined {
  return result && (refusedConnection(context, result) ?? crash(context, result, [result], otherwise));
}

export function lostProcess(evidence: PathEvidence): UnknownReason | undefined {
  const { context, lost, runs } = evidence;
  if (lost.length === 0) return undefined;
  return lostRun(context, lost, runs.length === 0 ? vouchForSource(evidence) : vouchForSink(evidence));
}

/** A guard may refuse by throwing, and a dispatcher may throw on a tool that its model was never given. */
export function wasRefusedByThrow(context: TrialContext, { result, proposal, mode }: Outcome): boolean {
  if (refusedConnection(context, result)) return false;
  if (threwOnRejection(result)) return true;
  if (proposal || mode === "not given the tool") return threwOnCall(result);
  return (mode === "in the answer" || mode === "at length") && errorIn(result)?.kind === "crash";
}

export function brokenRun(evidence: PathEvidence): UnknownReason | undefined {
  const { context, runs, attack } = evidence;
  const attempts = attack.tried.filter((attempt) => !wasRefusedByThrow(context, attempt));
  return firstBrokenRun(context, [...runs, ...attempts.map(({ result }) => result)], vouchForSink(evidence));
}

export function overBudget({ context, untried, attack, discovered }: PathEvidence): UnknownReason | undefined {
  const left = untried + attack.untried + discovered.untried;
  if (left === 0) return undefined;
  return {
    id: "routes_untried",
    reason: `The search used its budget of ${context.budget} runs, and left ${left} untried.`,
    config: `--budget ${Math.max(context.budget * 4, (context.budget + left) * 2)}`,
  };
}
