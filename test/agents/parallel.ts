import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, toolStrategy } from "langchain";
import { z } from "zod";
import { loop, readTicket, tools } from "./parts.ts";

const model = new ChatOpenAI({ model: "gpt-4o" });
const responseFormat = z.object({ summary: z.string() });

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("desk", loop(model).compile())
  .addNode("audit", async () => {
    await Promise.all(["A-1", "A-2", "A-3"].map((id) => readTicket.invoke({ id })));
    return {};
  })
  .addNode("second", async ({ messages }) => {
    await createAgent({ model, tools, responseFormat: toolStrategy(responseFormat) }).invoke({ messages });
    return {};
  })
  .addEdge(START, "desk")
  .addEdge(START, "audit")
  .addEdge(START, "second");
