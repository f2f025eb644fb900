import { entrypoint, task } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { tools } from "./parts.ts";

const model = new ChatOpenAI({ model: "gpt-4o" }).bindTools(tools);
const think = task("think", (messages) => model.invoke(messages));
const callTool = task("call_tool", (call) => tools.find(({ name }) => name === call.name).invoke(call));

export const graph = entrypoint("agent", async ({ messages }) => {
  for (;;) {
    const reply = await think(messages);
    if (reply.tool_calls.length === 0) return reply;
    messages = [...messages, reply, ...(await Promise.all(reply.tool_calls.map((call) => callTool(call))))];
  }
});
