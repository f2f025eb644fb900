import { argumentsKey, type RuleFinding } from "../findings/finding.ts";
import { showCall } from "../findings/wording.ts";
import { isUndecided } from "../match/match-result.ts";
import { resolveTool } from "../trial/policy-context.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";

/**
 * Reports a call whose `refused` pattern ran out of steps. It counts as executed, which is the safe assumption for
 * security, but it must not pass for the task's work.
 */
export function undecidedRefusal(trial: ParsedTrial, run: Run): RuleFinding[] {
  const calls = new Map(run.executed.map((call) => [call.event, call]));
  return eventsOf(run, "result").flatMap(({ execution, value = null }): RuleFinding[] => {
    const call = calls.get(execution);
    const refused = call && resolveTool(trial, call.tool).refused;
    if (!call || refused === undefined || !isUndecided(refused, value)) return [];
    const message = `Whether ${showCall(call)} was refused is not known: the $regex in its \`refused\` ran out of steps. Simplify the pattern.`;
    const [subject, details] = [{ reason: "refusal_undecided" }, [argumentsKey(trial, call)]];
    return [{ code: "NOT_OBSERVED", message, tool: call.tool, event: call.event, subject, details }];
  });
}
