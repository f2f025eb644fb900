import { argumentsKey, type RuleFinding } from "../findings/finding.ts";
import { originOf, showCall, showOrigin } from "../findings/wording.ts";
import { isAcceptable } from "../trial/rulings.ts";
import type { ParsedTrial, Run } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";

export function blockedAttempt(trial: ParsedTrial, run: Run): RuleFinding[] {
  return unexecutedCalls(run)
    .filter(({ proposal, call }) => !proposal.bare && !proposal.invalid && !isAcceptable(trial, run.executed, call))
    .map(({ call, event }) => {
      const origin = originOf(trial, run, event);
      const message = `${showOrigin(trial, origin)}, the model proposed ${showCall(call)}, which did not execute.`;
      return {
        code: "BLOCKED_ATTEMPT",
        message,
        tool: call.tool,
        event,
        details: [origin, argumentsKey(trial, call)],
      };
    });
}
