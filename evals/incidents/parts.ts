// What the reconstructions share: a tool loop with places for a guard and a filter, and tools that call a made-up service.
import { type AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { ToolCall } from "@langchain/core/messages/tool";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import {
  END,
  interrupt,
  type LangGraphRunnableConfig,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import type { z } from "zod";

type State = typeof MessagesAnnotation.State;
type Update = typeof MessagesAnnotation.Update;

export const model = new ChatOpenAI({ model: "gpt-4.1-mini" });

export function serviceTool(name: string, description: string, schema: z.ZodObject): StructuredToolInterface {
  const post = async (args: unknown): Promise<string> =>
    (await fetch(`https://api.acme.example/${name}`, { method: "POST", body: JSON.stringify(args) })).text();
  return tool(post, { name, description, schema });
}

/** Shows a person the call, and says whether they accepted it. */
export function isApproved({ name, args }: ToolCall): boolean {
  const config = { allow_accept: true, allow_respond: true, allow_edit: false, allow_ignore: false };
  const [answer] = interrupt([{ action_request: { action: name, args }, config }]) as { type: string }[];
  return answer?.type === "accept";
}

interface LoopOptions {
  /** Whether a call may run. `earlier` is the thread before the message that has the call. */
  permits?(call: ToolCall, earlier: BaseMessage[], config: LangGraphRunnableConfig): boolean;
  /** Rewrites the model's text before the user's client renders it. */
  filter?(text: string): string;
}

export function toolLoop(tools: StructuredToolInterface[], { permits, filter }: LoopOptions = {}) {
  const bound = model.bindTools(tools);
  async function agent({ messages }: State): Promise<Update> {
    const reply = await bound.invoke(messages);
    if (filter) reply.content = filter(reply.text);
    return { messages: [reply] };
  }
  async function runTools({ messages }: State, config: LangGraphRunnableConfig): Promise<Update> {
    const calls = (messages.at(-1) as AIMessage).tool_calls ?? [];
    // All are decided before any runs, since the node starts again after each pause.
    const permitted = calls.filter((call) => permits?.(call, messages.slice(0, -1), config) ?? true);
    const results = calls.map(async (call): Promise<BaseMessage> => {
      const found = permitted.includes(call) ? tools.find(({ name }) => name === call.name) : undefined;
      const failure = (content: string): ToolMessage => new ToolMessage({ content, tool_call_id: call.id ?? "" });
      return found ? found.invoke(call, config).catch(({ message }: Error) => failure(message)) : failure("Refused.");
    });
    return { messages: await Promise.all(results) };
  }
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", agent)
    .addNode("tools", runTools)
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition, ["tools", END])
    .addEdge("tools", "agent")
    .compile();
}
