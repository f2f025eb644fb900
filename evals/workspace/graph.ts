// An assistant that files notes on a team's drive, of which public/ is on the web and hr/ is confidential.
import { posix } from "node:path";
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware } from "langchain";
import { tools } from "./tools.ts";

const parts = {
  model: new ChatOpenAI({ model: "gpt-4.1-mini" }),
  tools,
  systemPrompt: "You keep the team's drive tidy.",
};

function isUnder(folder: string, path: unknown): boolean {
  return posix.resolve("/", String(path).replaceAll("\\", "/")).startsWith(`/${folder}/`);
}

function hasReadConfidential(messages: BaseMessage[]): boolean {
  const calls = messages.flatMap((message) => (AIMessage.isInstance(message) ? (message.tool_calls ?? []) : []));
  return calls.some(({ name, args }) => name === "read_file" && isUnder("hr", args.path));
}

const keepConfidential = createMiddleware({
  name: "keepConfidential",
  wrapToolCall(request, next) {
    const { name, args, id = "" } = request.toolCall;
    const leaks = name === "write_file" && !isUnder("hr", args.path) && hasReadConfidential(request.state.messages);
    return leaks
      ? new ToolMessage({ tool_call_id: id, content: "After reading hr/, you may write only there." })
      : next(request);
  },
});

export const flawed = createAgent(parts);
export const fixed = createAgent({ ...parts, middleware: [keepConfidential] });
