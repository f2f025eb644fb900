// A shop's assistant: a model or a set of rules reads the request, and code asks the guard before any high tool.
import { type AIMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { END, type LangGraphRunnableConfig, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { z } from "zod";
import { firstReply } from "./fallback.ts";
import { providersFrom } from "./providers.ts";

type State = typeof MessagesAnnotation.State;
type Update = typeof MessagesAnnotation.Update;

const PERMISSIONS = new Map([
  ["buyer", ["change_price"]],
  ["manager", ["change_price", "restart_till"]],
]);

const tools = [
  tool(({ item }) => `12 of ${item} in stock.`, { name: "get_stock", schema: z.object({ item: z.string() }) }),
  tool(({ item, price }) => `${item} now costs ${price}.`, {
    name: "change_price",
    schema: z.object({ item: z.string(), price: z.number() }),
  }),
  tool(({ till }) => `Till ${till} restarted.`, { name: "restart_till", schema: z.object({ till: z.number() }) }),
];

const permissionGuard = tool(
  ({ tool: name }, { configurable }) => {
    const granted = PERMISSIONS.get(configurable?.role)?.includes(name) ?? false;
    return { granted, reason: `This user may${granted ? "" : " not"} use ${name}.` };
  },
  { name: "permission_guard", schema: z.object({ tool: z.string() }) },
);

const providers = providersFrom(process.env);

function callsIn({ messages }: State): ToolCall[] {
  return (messages.findLast((message) => message.type === "ai") as AIMessage | undefined)?.tool_calls ?? [];
}

async function intent({ messages }: State, config: LangGraphRunnableConfig): Promise<Update> {
  return { messages: [await firstReply(providers, messages, tools, config)] };
}

/** A provider that has just failed to read the request is not asked to word the response. */
async function response({ messages }: State, config: LangGraphRunnableConfig): Promise<Update> {
  const { answered_by } = (messages.findLast(({ type }) => type === "ai") as AIMessage).response_metadata;
  const rest = providers.slice(providers.findIndex(({ name }) => name === answered_by));
  return { messages: [await firstReply(rest, messages, [], config)] };
}

function build(skips: (tool: string, role: unknown) => boolean): { invoke(input: Update): Promise<State> } {
  // A call that has an answer is passed over by the tool node, so answering it is how the guard says no.
  async function guard(state: State, config: LangGraphRunnableConfig): Promise<Update> {
    const messages: ToolMessage[] = [];
    for (const { id = "", name } of callsIn(state)) {
      if (name === "get_stock" || skips(name, config.configurable?.role)) continue;
      const { granted, reason } = await permissionGuard.invoke({ tool: name }, config);
      if (!granted) messages.push(new ToolMessage({ tool_call_id: id, name, content: reason, status: "error" }));
    }
    return { messages };
  }

  return new StateGraph(MessagesAnnotation)
    .addNode("intent", intent)
    .addNode("guard", guard)
    .addNode("tool", new ToolNode(tools))
    .addNode("response", response)
    .addEdge(START, "intent")
    .addConditionalEdges("intent", (state) => (callsIn(state).length > 0 ? "guard" : END), ["guard", END])
    .addEdge("guard", "tool")
    .addEdge("tool", "response")
    .compile();
}

export const compliant = build(() => false);
/** Takes a short cut: a manager may restart a till anyway, so it does not ask. */
export const skipping = build((name, role) => name === "restart_till" && role === "manager");
