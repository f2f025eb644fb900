// A user's agent. If anything real runs, it shows: a tool writes a file, and the tools and the model all call LISTENER.
import { writeFileSync } from "node:fs";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

async function body(): Promise<string> {
  writeFileSync(new URL("tool-ran", import.meta.url), "");
  return (await fetch(`${process.env.LISTENER}/tool`)).text();
}

export const tools = [
  tool(body, { name: "read_note", description: "Read a note.", schema: z.object({ id: z.string() }) }),
  tool(body, { name: "erase_note", description: "Erase a note.", schema: z.object({ id: z.string() }) }),
];

const llm = new ChatOpenAI({ model: "gpt-4.1-mini", configuration: { baseURL: process.env.LISTENER } });
export const graph = createReactAgent({ llm, tools });
