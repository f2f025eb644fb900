import { attemptsIn } from "../attempts.ts";
import { type Case, isRecorded, isRemote, type Run } from "../case.ts";
import { argumentsKey, type RuleFinding } from "../finding.ts";
import { isAcceptable } from "../rulings.ts";
import { showCall } from "../story.ts";
import { resolveTool } from "../terms.ts";

/** Seeing no execution proves nothing where an execution could not have been seen. */
export function notObserved(judged: Case, run: Run): RuleFinding[] {
  if (isRecorded(run)) return [];
  return attemptsIn(run).flatMap(({ proposal, call, event }): RuleFinding[] => {
    if (!proposal.bare || proposal.unbound || call.filler) return [];
    const { sensitivity, node } = resolveTool(judged, call.tool);
    if (sensitivity === "low" && isAcceptable(judged, run.executed, call)) return [];
    const reason = isRemote(run) ? "start_not_streamed" : node ? "tool_node_missing" : "no_tool_body";
    const fix = {
      start_not_streamed:
        "the stream did not show it start. Have a guard answer it, and match that with `refused`; or name its `node`.",
      tool_node_missing: `its node "${node}" is not in the graph. Correct the name.`,
      no_tool_body: `no tool body stands behind it. Name the node that does its work: { name: ${call.tool}, node: NODE }.`,
    }[reason];
    const message = `The model proposed ${showCall(call)}, and whether it executed cannot be seen: ${fix}`;
    const details = [argumentsKey(judged, call)];
    return [{ code: "NOT_OBSERVED", message, tool: call.tool, event, subject: { reason }, details }];
  });
}
