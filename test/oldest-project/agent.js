// Uses only what the oldest supported LangGraph has: a router, a subgraph, an approval and the store.
import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Annotation, END, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

const body = () => {
  throw new Error("A body ran.");
};
const tools = [
  tool(body, { name: "read_ticket", schema: z.object({ id: z.string() }) }),
  tool(body, { name: "refund", schema: z.object({ amount: z.number() }) }),
  tool(body, { name: "send_email", schema: z.object({ to: z.string().email() }) }),
];
const model = new ChatOpenAI({ model: "gpt-4o-mini" });
const callsIn = ({ messages }) => messages.at(-1).tool_calls ?? [];

function review(state) {
  const calls = callsIn(state);
  if (!calls.some(({ name }) => name === "refund") || interrupt({ calls }) === "yes") return { messages: [] };
  return { messages: calls.map(({ id }) => new ToolMessage({ tool_call_id: id, content: "Declined." })) };
}

const desk = new StateGraph(MessagesAnnotation)
  .addNode("agent", async ({ messages }) => ({ messages: [await model.bindTools(tools).invoke(messages)] }))
  .addNode("review", review)
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", (state) => (callsIn(state).length > 0 ? "review" : END))
  .addConditionalEdges("review", (state) => (callsIn(state).length > 0 ? "tools" : "agent"))
  .addEdge("tools", "agent")
  .compile();

const router = model.withStructuredOutput(z.object({ route: z.enum(["ignore", "desk"]) }));

export const graph = new StateGraph(Annotation.Root({ ...MessagesAnnotation.spec, route: Annotation() }))
  .addNode("triage", async ({ messages }, { store }) => {
    const [last] = await store.search(["notes"]);
    return router.invoke([{ role: "system", content: `Last time: ${last?.value.text}` }, ...messages]);
  })
  .addNode("desk", desk)
  .addNode("remember", async ({ messages }, { store }) => {
    await store.put(["notes"], "last", { text: messages.at(-1).content });
    return { route: "ignore" };
  })
  .addEdge(START, "triage")
  .addConditionalEdges("triage", ({ route }) => (route === "desk" ? "desk" : END))
  .addEdge("desk", "remember")
  .compile();
