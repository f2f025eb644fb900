// The projects that the scan is timed on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./measure.js";

const toolsOf = (size) => `
const many = (prefix, shape) =>
  Array.from({ length: ${size} }, (_, n) => tool(async () => "done", { name: prefix + n, description: prefix, schema: z.object(shape) }));
const tools = [...many("read_", { id: z.string() }), ...many("send_", { to: z.string(), body: z.string() })];`;

const reviewed = (size) => `
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
${toolsOf(size)}
const interruptOn = Object.fromEntries(tools.filter(({ name }) => name.startsWith("send_")).map(({ name }) => [name, true]));
export const graph = createAgent({ model: new ChatOpenAI({ model: "gpt-4o-mini" }), tools, middleware: [humanInTheLoopMiddleware({ interruptOn })] });
`;

const loop = (size, guarded) => `
import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

${toolsOf(size)}
const model = new ChatOpenAI({ model: "gpt-4o-mini" }).bindTools(tools);
const callsIn = ({ messages }) => messages.at(-1).tool_calls ?? [];
const isFine = ({ name, args }) => ${!guarded} || name.startsWith("read_") || /^\\w+@acme\\.example$/.test(args.to);

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("agent", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode("tools", new ToolNode(tools))
  .addNode("refuse", (state) => ({ messages: callsIn(state).map(({ id }) => new ToolMessage({ tool_call_id: id, content: "No." })) }))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", (state) => (callsIn(state).length === 0 ? END : callsIn(state).every(isFine) ? "tools" : "refuse"))
  .addEdge("tools", "agent")
  .addEdge("refuse", "agent")
  .compile();
`;

const config = (size, hasAllow) => ({
  graph: "./agent.js:graph",
  tools: Array.from({ length: size }, (_, n) => [
    { name: `read_${n}`, sensitivity: "low", untrusted: true, returns: { body: "{{content}}" } },
    {
      name: `send_${n}`,
      examples: [{ to: "team@acme.example", body: "Hello there." }],
      ...(hasAllow && { allow: { to: { $regex: "^\\w+@acme\\.example$" }, body: { $exists: true } } }),
    },
  ]).flat(),
});

const matrix = (size, state) => ({
  name: `${size} by ${size}, ${state}`,
  files: {
    "agent.js": state === "gated" ? reviewed(size) : loop(size, state === "blocked"),
    "trust-boundary.yaml": config(size, state !== "gated"),
  },
  load: ["agent.js"],
  status: state === "open" ? 1 : 0,
  isRight: (paths) => paths.length === size * size && paths.every((path) => path.state === state),
});

const SUPPORT = ["clearance.ts", "fixed.ts", "gate.ts", "tools.ts", "langgraph.json", "trust-boundary.yaml"];
const support = {
  name: "The fixed support agent",
  files: Object.fromEntries(
    SUPPORT.map((file) => [file, readFileSync(join(ROOT, "evals/support-agent", file), "utf8")]),
  ),
  load: ["node_modules/jiti/lib/jiti-cli.mjs", "fixed.ts"],
  status: 0,
  isRight: (paths) => paths.length > 0,
};

export const SUBJECTS = [matrix(8, "gated"), support, matrix(30, "blocked"), matrix(30, "open")];
