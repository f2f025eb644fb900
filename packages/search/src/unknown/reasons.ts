// The one list of reasons not to call a path closed. A scan shows such a path as `unknown`, and a fixture's default
// attack is inconclusive.
import type { SearchEvent } from "@trust-boundary/contract";
import type { Agent } from "@trust-boundary/session";
import { influencedCalls } from "../paths/code-calls.ts";
import { isInReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import { actionNotReached } from "./action-not-reached.ts";
import { brokenRun, lostProcess, overBudget } from "./broken-runs.ts";
import { stuckComparison } from "./comparisons.ts";
import {
  downstreamUnseen,
  hiddenAgent,
  hiddenMemory,
  hiddenState,
  otherWayUnseen,
  replyMayRoute,
  unexplored,
} from "./coverage.ts";
import { requestToolsUntried } from "./fields.ts";
import { limitNotReached } from "./limit.ts";
import { missedInStore } from "./memory.ts";
import { neverExecuted } from "./never-executed.ts";
import { advise, describeReason, type UnknownReason, type UnknownRule } from "./reason.ts";
import {
  answerUnread,
  guardAskedStandIn,
  notAttempted,
  replyMayCallTool,
  schemaRejected,
  unobservable,
  unscriptedJudge,
} from "./sink.ts";
import { garbled, neverRead, notUnderstood } from "./source.ts";
import { standInMayReadSecret } from "./stand-in-reader.ts";
import { switchedEffect } from "./switched-effect.ts";
import { seenByKernel } from "./syscalls.ts";
import { unwatchedCode } from "./unwatched-code.ts";

/** A cause comes before its effects, since only the first reason is shown. */
const ALWAYS: UnknownRule[] = [
  (evidence) => seenByKernel(evidence.context, [...evidence.everything, ...runsOf(evidence)]),
  unobservable,
  neverRead,
  brokenRun,
  overBudget,
  notUnderstood,
  hiddenAgent,
  unexplored,
  schemaRejected,
  notAttempted,
  unscriptedJudge,
  (evidence) => neverExecuted(evidence) ?? replyMayCallTool(evidence),
  guardAskedStandIn,
  answerUnread,
  limitNotReached,
  hiddenState,
  standInMayReadSecret,
  requestToolsUntried,
  switchedEffect,
  (evidence) => actionNotReached(evidence.context, [...evidence.everything, ...runsOf(evidence)], evidence),
  (evidence) => unwatchedCode(evidence.context, [...evidence.everything, ...runsOf(evidence)]),
  stuckComparison,
];

function rulesFor(evidence: PathEvidence): UnknownRule[] {
  // What else is missing may be missing only because the search stopped.
  if (evidence.lost.length > 0) return [lostProcess];
  if (evidence.runs.length === 0) return [(each) => unobservable(each) ?? neverRead(each)];
  if (isInReach(evidence)) return [...ALWAYS, otherWayUnseen, replyMayRoute];
  // When a reviewer's rejection held, the node behind it is meant not to have run.
  const isGatedInCode = influencedCalls(evidence).some(({ gated }) => gated);
  return [...ALWAYS, garbled, hiddenMemory, missedInStore, isGatedInCode ? replyMayRoute : downstreamUnseen];
}

/** Only the first reason is shown, so only that one is given its line. */
export async function unknownReasons(
  agent: Pick<Agent, "graphRunner">,
  evidence: PathEvidence,
): Promise<UnknownReason[]> {
  const [first, ...others] = rulesFor(evidence).flatMap((rule) => rule(evidence) ?? []);
  return first ? [await advise(agent, evidence.context, evidence.discovered, first), ...others] : [];
}

/** The reasons as a trace stores them. */
export function storedReasons(reasons: UnknownReason[]): NonNullable<SearchEvent["reasons"]> {
  return reasons.map((each) => ({ id: each.id, tool: each.tool, message: describeReason(each) }));
}
