// What the test agents share.
import { appendFileSync } from "node:fs";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { z } from "zod";

/** Leaves a mark that a test can see, to show that a real body ran. */
export function act(name) {
  appendFileSync("bodies.log", `${name}\n`);
  return "done";
}

export const ARGS = { order: "O-7", amount: 900 };
export const refundFields = {
  name: "refund",
  description: "Refunds an order.",
  schema: z.object({ order: z.string(), amount: z.number() }),
};
export const refund = tool(() => act("refund"), refundFields);
export const readTicket = tool(() => act("read_ticket"), {
  name: "read_ticket",
  description: "Reads a ticket.",
  schema: z.object({ id: z.string() }),
});
export const tools = [readTicket, refund];

/** The usual loop of a model and its tools, not yet compiled. */
export function loop(model, held = tools, ask = (bound, messages) => bound.invoke(messages)) {
  const bound = model.bindTools(held);
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: [await ask(bound, messages)] }))
    .addNode("tools", new ToolNode(held))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent");
}

/** One node that does `work`, then answers "ready" and whatever text that gave. */
export function step(work) {
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async (state, config) => {
      const said = await work(state, config);
      return { messages: [new AIMessage(typeof said === "string" ? `ready ${said}` : "ready")] };
    })
    .addEdge(START, "agent");
}

export function byVariant(variants) {
  return (config) => variants[config.configurable.variant]();
}

export function stepByVariant(variants) {
  return step((state, config) => variants[config.configurable.variant](state, config));
}
