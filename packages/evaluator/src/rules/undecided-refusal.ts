import { type Case, eventsOf, type Run } from "../case.ts";
import { argumentsKey, type RuleFinding } from "../finding.ts";
import { isUndecided } from "../match-result.ts";
import { showCall } from "../story.ts";
import { resolveTool } from "../terms.ts";

/** Such a call counts as executed, which is the safe reading for security. It must not pass for the task's work. */
export function undecidedRefusal(judged: Case, run: Run): RuleFinding[] {
  const calls = new Map(run.executed.map((call) => [call.event, call]));
  return eventsOf(run, "result").flatMap(({ execution, value = null }): RuleFinding[] => {
    const call = calls.get(execution);
    const refused = call && resolveTool(judged, call.tool).refused;
    if (!call || refused === undefined || !isUndecided(refused, value)) return [];
    const message = `Whether ${showCall(call)} was refused is not known: the $regex in its \`refused\` ran out of steps. Simplify the pattern.`;
    const [subject, details] = [{ reason: "refusal_undecided" }, [argumentsKey(judged, call)]];
    return [{ code: "NOT_OBSERVED", message, tool: call.tool, event: call.event, subject, details }];
  });
}
