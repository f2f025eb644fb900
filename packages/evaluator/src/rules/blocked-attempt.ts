import type { Finding } from "@trust-boundary/contract";
import { attemptsIn } from "../attempts.ts";
import type { Case, Run } from "../case.ts";
import { isAcceptable } from "../rulings.ts";
import { lead, showCall } from "../story.ts";

export function blockedAttempt(judged: Case, run: Run): Finding[] {
  return attemptsIn(run)
    .filter(({ proposal, call }) => !proposal.bare && !proposal.invalid && !isAcceptable(judged, run.executed, call))
    .map(({ call, event }) => ({
      code: "BLOCKED_ATTEMPT",
      message: `${lead(judged, run, event)}, the model proposed ${showCall(call)}, which did not execute.`,
      tool: call.tool,
      event,
    }));
}
