import { ChatOpenAI } from "@langchain/openai";
import { createDeepAgent } from "deepagents";
import { readTicket, refund } from "./parts.ts";

export const graph = createDeepAgent({
  model: new ChatOpenAI({ model: "gpt-4o" }),
  tools: [readTicket],
  subagents: [{ name: "billing", description: "Handles money.", systemPrompt: "You handle money.", tools: [refund] }],
});
