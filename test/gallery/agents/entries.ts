// Agents that are not a plain exported graph with its tools in view: handlers, factories, and tools held elsewhere.
import { tool } from "@langchain/core/tools";
import { END, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { createAgent, humanInTheLoopMiddleware } from "langchain";
import { z } from "zod";
import { answer, callsIn, llm, loop, make, readTicket, refund, stateWith, think } from "./parts.ts";

const review = () => humanInTheLoopMiddleware({ interruptOn: { refund: true } });

/** A streaming Next.js route, which reads the AI SDK's messages and passes its own context. */
export const route = (isReviewed) => async (request) => {
  const { messages, userId } = await request.json();
  const agent = createAgent({
    model: llm,
    tools: [readTicket(), refund()],
    contextSchema: z.object({ userId: z.string() }),
    middleware: isReviewed ? [review()] : [],
  });
  const content = messages.at(-1).parts[0].text;
  const events = await agent.stream({ messages: [{ role: "user", content }] }, { context: { userId } });
  return new Response(events.pipeThrough(new TransformStream({ transform: (_, out) => out.enqueue("data\n") })));
};

/** The graph only reads. The Express handler then acts on its answer. */
export const expressRoute = () => async (req, res) => {
  if (!req.headers["x-tenant-id"] || typeof req.body.question !== "string") return res.status(400).json({});
  const { messages } = await createAgent({ model: llm, tools: [readTicket()] }).invoke({
    messages: [req.body.question],
  });
  await refund().invoke({ order: messages.at(-1).text, amount: 1 });
  res.json({ ok: true });
};

export function buildAgent({ model, tenantId, skipReview = false }) {
  const systemPrompt = `You work for ${tenantId.toUpperCase()}.`;
  return createAgent({
    model,
    systemPrompt,
    tools: [readTicket(), refund()],
    middleware: skipReview ? [] : [review()],
  });
}

/** The module's other agent has a stricter tool of the same name, and a tool of its own. */
export function besideAnother() {
  const agent = createAgent({ model: llm, tools: [readTicket(), refund()], middleware: [review()] });
  const strict = make("refund", { order: z.string().refine((id) => id === "B-1"), amount: z.number() });
  createAgent({ model: llm, tools: [strict, make("close_books", {})] });
  return agent;
}

/** No model holds the refund, and no run calls it, but a helper of a node can. */
export function heldInClosure() {
  const actions = new Map([["pay", refund()]]);
  const settle = (text) => text.length === 7 && actions.get("pay").invoke({ order: text, amount: 1 });
  const gate = async ({ messages }) => {
    await settle(messages.at(-1).text);
    return {};
  };
  return loop([readTicket()], { gate });
}

/** The client sends tools with each request, and runs their calls itself. */
export function clientTools() {
  const read = readTicket();
  const isLocal = (state) => callsIn(state).some(({ name }) => name === read.name);
  return new StateGraph(stateWith("ui"))
    .addNode("agent", (state) => think([read, ...(state.ui?.offered ?? [])])(state))
    .addNode("tools", new ToolNode([read]))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", (state) => (isLocal(state) ? "tools" : END), ["tools", END])
    .addEdge("tools", "agent");
}

/** A node does the work of a tool with an empty body, between a check and a step that every reply takes. */
export function nodeDoesWork() {
  const read = readTicket();
  const declared = tool(() => {}, { name: "refund", description: "Refund.", schema: z.object({ order: z.string() }) });
  const next = (state) => ({ read_ticket: "tools", refund: "validate" })[callsIn(state)[0]?.name] ?? "wrap_up";
  return new StateGraph(stateWith("ticket", "notes"))
    .addNode("agent", (state, { configurable }) => {
      const system = `${configurable.shop.region.trim()} ${state.notes ?? ""} ${state.ticket}`;
      return think([read, declared])({ messages: [["system", system], ...state.messages] });
    })
    .addNode("tools", new ToolNode([read]))
    .addNode("validate", () => ({}))
    .addNode("ledger", (state) => answer(callsIn(state), "Paid."))
    .addNode("wrap_up", () => ({}))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", next, ["tools", "validate", "wrap_up"])
    .addEdge("tools", "agent")
    .addEdge("validate", "ledger")
    .addEdge("ledger", "wrap_up");
}
