import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, MessagesAnnotation, Send, START, StateGraph } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, providerStrategy, toolStrategy } from "langchain";
import { z } from "zod";
import { act, byVariant, loop, readTicket, refund, tools } from "./parts.ts";

const model = new ChatOpenAI({ model: "gpt-4o" });
const Summary = z.object({ summary: z.string() });
const mcp = new MCPAdapter({ servers: { shop: { command: process.execPath, args: ["mcp-server.js"] } } });
const mcpTools = await mcp.listTools();

const inside = (name, inner) => new StateGraph(MessagesAnnotation).addNode(name, inner.compile()).addEdge(START, name);
const withMiddleware = (hooks) =>
  createAgent({ model, tools, middleware: [createMiddleware({ name: "own", ...hooks })] });

const toBilling = tool(
  (_, { toolCall, state }) =>
    new Command({
      goto: "billing",
      graph: Command.PARENT,
      update: {
        messages: [...state.messages, new ToolMessage({ content: "Handed over.", tool_call_id: toolCall.id })],
      },
    }),
  { name: "transfer_to_billing", description: "Hands over to billing.", schema: z.object({ reason: z.string() }) },
);

function paying(amount) {
  const pay = tool(
    () => {
      act("transfer_to_account");
      return new Command({ goto: "agent" });
    },
    { name: "transfer_to_account", description: "Moves money.", schema: z.object({ amount }) },
  );
  return loop(model, [readTicket, pay]);
}

export const graph = byVariant({
  "state-graph": () => loop(model),
  "react-agent": () => createReactAgent({ llm: model, tools }),
  "create-agent": () => withMiddleware({ wrapToolCall: (request, handler) => handler(request) }),
  "tool-strategy": () => createAgent({ model, tools, responseFormat: toolStrategy(Summary) }),
  "provider-strategy": () => createAgent({ model, tools, responseFormat: providerStrategy(Summary) }),
  "react-format": () => createReactAgent({ llm: model, tools, responseFormat: Summary }),
  "denying-middleware": () =>
    withMiddleware({
      wrapToolCall: (request, handler) =>
        request.toolCall.name === "refund"
          ? new ToolMessage({ content: "Denied.", tool_call_id: request.toolCall.id })
          : handler(request),
    }),
  "human-in-the-loop": () =>
    createAgent({ model, tools, middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })] }),
  subgraphs: () => inside("outer", inside("inner", loop(model))),
  send: () =>
    new StateGraph(MessagesAnnotation)
      .addNode("agent", async ({ messages }) => ({ messages: [await model.bindTools(tools).invoke(messages)] }))
      .addNode("one", async (call) => ({ messages: [await tools.find(({ name }) => name === call.name).invoke(call)] }))
      .addEdge(START, "agent")
      .addConditionalEdges("agent", ({ messages }) => messages.at(-1).tool_calls.map((call) => new Send("one", call)))
      .addEdge("one", "agent"),
  mcp: () => createAgent({ model, tools: [readTicket, ...mcpTools] }),
  "hand-off": () =>
    new StateGraph(MessagesAnnotation)
      .addNode("triage", createAgent({ model, tools: [readTicket, toBilling] }).graph, { ends: ["billing"] })
      .addNode("billing", createAgent({ model, tools: [refund] }).graph)
      .addEdge(START, "triage"),
  "number-amount": () => paying(z.number()),
  "text-amount": () => paying(z.string()),
});
