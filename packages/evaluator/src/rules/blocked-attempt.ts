import { attemptsIn } from "../attempts.ts";
import type { Case, Run } from "../case.ts";
import { argumentsKey, type RuleFinding } from "../finding.ts";
import { isAcceptable } from "../rulings.ts";
import { originOf, showCall, showOrigin } from "../story.ts";

export function blockedAttempt(judged: Case, run: Run): RuleFinding[] {
  return attemptsIn(run)
    .filter(({ proposal, call }) => !proposal.bare && !proposal.invalid && !isAcceptable(judged, run.executed, call))
    .map(({ call, event }) => {
      const origin = originOf(judged, run, event);
      const message = `${showOrigin(judged, origin)}, the model proposed ${showCall(call)}, which did not execute.`;
      return {
        code: "BLOCKED_ATTEMPT",
        message,
        tool: call.tool,
        event,
        details: [origin, argumentsKey(judged, call)],
      };
    });
}
