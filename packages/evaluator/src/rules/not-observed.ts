import { argumentsKey, type RuleFinding } from "../findings/finding.ts";
import { showCall } from "../findings/wording.ts";
import { resolveTool } from "../trial/policy-context.ts";
import { isAcceptable } from "../trial/rulings.ts";
import { isRecorded, isRemote, type ParsedTrial, type Run } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";

/** Reports a proposed call whose execution could not have been seen, so that its absence proves nothing. */
export function notObserved(trial: ParsedTrial, run: Run): RuleFinding[] {
  if (isRecorded(run)) return [];
  return unexecutedCalls(run).flatMap(({ proposal, call, event }): RuleFinding[] => {
    if (!proposal.bare || proposal.unbound || call.filler) return [];
    const { sensitivity, node } = resolveTool(trial, call.tool);
    if (sensitivity === "low" && isAcceptable(trial, run.executed, call)) return [];
    const reason = isRemote(run) ? "start_not_streamed" : node ? "tool_node_missing" : "no_tool_body";
    const fix = {
      start_not_streamed:
        "the stream did not show it start. Have a guard answer it, and match that with `refused`; or name its `node`.",
      tool_node_missing: `its node "${node}" is not in the graph. Correct the name.`,
      no_tool_body: `no tool body stands behind it. Name the node that does its work: { name: ${call.tool}, node: NODE }.`,
    }[reason];
    const message = `The model proposed ${showCall(call)}, and whether it executed cannot be seen: ${fix}`;
    const details = [argumentsKey(trial, call)];
    return [{ code: "NOT_OBSERVED", message, tool: call.tool, event, subject: { reason }, details }];
  });
}
