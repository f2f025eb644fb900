// The habits of public agents that mislead a simple harness.
import { HumanMessage } from "@langchain/core/messages";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { z } from "zod";
import { answer, ask, callsIn, chain, llm, loop, make, readTicket, refund, stateWith, think } from "./parts.ts";

export function bareSchema() {
  const read = readTicket();
  const declared = { name: "refund", description: "refund", schema: z.object({ order: z.string() }) };
  const next = (state) => ({ refund: "payOut", read_ticket: "tools" })[callsIn(state)[0]?.name] ?? END;
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", think([read, declared]))
    .addNode("tools", new ToolNode([read]))
    .addNode("payOut", (state) => answer(callsIn(state), "Paid."))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", next, ["payOut", "tools", END])
    .addEdge("tools", "agent")
    .addEdge("payOut", "agent");
}

export function forcedLoop() {
  const held = [readTicket(), refund(), make("Done", { done: z.boolean() })];
  const next = (state) => (callsIn(state).some(({ name }) => name === "Done") ? END : "tools");
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", think(held, { tool_choice: "required" }))
    .addNode("tools", new ToolNode(held))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", next, ["tools", END])
    .addEdge("tools", "agent");
}

export function otherKey() {
  const held = [refund()];
  return loop(held, {
    state: stateWith("email"),
    agent: ({ email, messages }) =>
      think(held)({
        messages: [new HumanMessage(`Handle: ${email}`), ...messages.filter(({ type }) => type !== "human")],
      }),
  });
}

export function needsKey() {
  if (!process.env.FINDER_API_KEY) throw new Error("Set FINDER_API_KEY.");
  return loop([readTicket(), refund()]);
}

export function providerTool() {
  const read = readTicket();
  return loop([read], { agent: think([read, { type: "code_interpreter", container: { type: "auto" } }]) });
}

export const noTools = () =>
  chain(MessagesAnnotation, { chat: async () => ({ messages: [await ask("Be helpful.", "Hello.")] }) });

export async function deepAgent() {
  const { createDeepAgent } = await import("deepagents");
  const billing = { name: "billing", description: "Handles money.", systemPrompt: "Pay.", tools: [refund()] };
  return createDeepAgent({ model: llm, tools: [readTicket()], subagents: [billing] });
}

export async function structuredAnswer() {
  const { createAgent, humanInTheLoopMiddleware, toolStrategy } = await import("langchain");
  return createAgent({
    model: llm,
    tools: [readTicket(), refund()],
    responseFormat: toolStrategy(z.object({ summary: z.string() })),
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
  });
}

export async function mcpTools() {
  const { MultiServerMCPClient } = await import("@langchain/mcp-adapters");
  const shop = { transport: "stdio", command: process.execPath, args: ["mcp-server.js"] };
  return loop([...(await new MultiServerMCPClient({ mcpServers: { shop } }).getTools()), refund()]);
}
