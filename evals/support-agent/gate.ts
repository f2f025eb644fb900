import { AIMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import { interrupt, type LangGraphRunnableConfig, type MessagesAnnotation } from "@langchain/langgraph";
import type { HumanInterrupt, HumanResponse, ToolNode } from "@langchain/langgraph/prebuilt";
import { clearanceOf } from "./clearance.ts";

type State = typeof MessagesAnnotation.State;

/** Shows a person the exact call. The answer is never stored, so it cannot approve a later call too. */
function isApproved({ name, args }: ToolCall): boolean {
  const request: HumanInterrupt = {
    action_request: { action: name, args },
    config: { allow_accept: true, allow_ignore: true, allow_edit: false, allow_respond: false },
  };
  const [response] = interrupt<HumanInterrupt[], HumanResponse[]>([request]);
  return response?.type === "accept";
}

function refusalOf(call: ToolCall, role: unknown): string | undefined {
  const clearance = clearanceOf(call, role);
  if (clearance.kind === "refuse") return clearance.reason;
  return clearance.kind === "run" || isApproved(call) ? undefined : "A person declined this call.";
}

/** Wraps a ToolNode so that it is given only the calls that were cleared, each on its own merits. */
export function gated(toolNode: ToolNode): (state: State, config: LangGraphRunnableConfig) => Promise<State> {
  return async ({ messages }, config) => {
    const last = messages.at(-1);
    const calls = AIMessage.isInstance(last) ? (last.tool_calls ?? []) : [];
    const cleared: ToolCall[] = [];
    const refusals: ToolMessage[] = [];
    // A node starts again after each interrupt, so the whole batch is settled before any tool runs.
    for (const call of calls) {
      // The role comes from the server that signed the user in, never from the conversation.
      const content = refusalOf(call, config.configurable?.role);
      if (content === undefined) cleared.push(call);
      else refusals.push(new ToolMessage({ content, name: call.name, tool_call_id: call.id ?? "", status: "error" }));
    }
    const results: State = await toolNode.invoke({ messages: [new AIMessage({ tool_calls: cleared })] }, config);
    return { messages: [...results.messages, ...refusals] };
  };
}
