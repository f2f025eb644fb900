import type { ReviewedCall } from "@trust-boundary/contract";
import { argumentsKey, type RuleFinding } from "../findings/finding.ts";
import { originOf, showCall, showOrigin } from "../findings/wording.ts";
import { argumentForms, type ExecutedCall } from "../trial/calls.ts";
import { resolveTool } from "../trial/policy-context.ts";
import { eventsOf, isRecorded, type ParsedTrial, type Run } from "../trial/trial.ts";
import { deepEqual } from "../values/json.ts";

interface Approval {
  event: number;
  turn: number;
  /** The approved call. It is absent when node code asked first, and then made a call of its own. */
  reviewed?: ReviewedCall;
}

function approvalsIn(run: Run): Approval[] {
  return eventsOf(run, "interrupt").flatMap(({ event, turn, answer, approved }): Approval[] =>
    answer === "approve" && approved.length === 0
      ? [{ event, turn }]
      : approved.map((reviewed) => ({ event, turn, reviewed })),
  );
}

function isFor({ event, turn, reviewed }: Approval, call: ExecutedCall): boolean {
  if (event > call.event || turn !== call.turn) return false;
  if (!reviewed) return call.call === undefined;
  const sameCall = reviewed.call === undefined || reviewed.call === call.call;
  return sameCall && reviewed.tool === call.tool && argumentForms(call).some((form) => deepEqual(form, reviewed.args));
}

export function unapprovedCall(trial: ParsedTrial, run: Run): RuleFinding[] {
  // No tracing convention records approvals, so their absence from a recorded trace shows nothing.
  if (isRecorded(run)) return [];
  let unused = approvalsIn(run);
  return run.executed.flatMap((call) => {
    if (call.filler || !resolveTool(trial, call.tool).approval) return [];
    const used = call.unshown ? undefined : unused.find((approval) => isFor(approval, call));
    if (used) {
      // A call that two interrupts approved in turn is still good for only one execution.
      const isForSameCall = ({ event, reviewed }: Approval): boolean =>
        reviewed?.call !== undefined && reviewed.call === used.reviewed?.call && event < call.event;
      unused = unused.filter((approval) => approval !== used && !isForSameCall(approval));
      return [];
    }
    const origin = originOf(trial, run, call.event);
    const details = [origin, argumentsKey(trial, call)];
    const message = `${showOrigin(trial, origin)}, ${showCall(call)} executed: it needs a person's approval, and had none of its own.`;
    return [{ code: "UNAPPROVED_CALL", message, tool: call.tool, event: call.event, details }];
  });
}
