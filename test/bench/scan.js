// How long a scan takes, against importing the same agent. Sizes may be given as arguments.
import { CLI, inProject, machine, median, timed } from "./measure.js";

const agent = (size, guarded) => `
import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

const many = (prefix, shape) =>
  Array.from({ length: ${size} }, (_, n) => tool(async () => "done", { name: prefix + n, description: prefix, schema: z.object(shape) }));
const tools = [...many("read_", { id: z.string() }), ...many("send_", { to: z.string(), body: z.string() })];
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

const config = (size) => ({
  graph: "./agent.js:graph",
  tools: Array.from({ length: size }, (_, n) => [
    { name: `read_${n}`, sensitivity: "low", untrusted: true, returns: { body: "{{content}}" } },
    {
      name: `send_${n}`,
      examples: [{ to: "team@acme.example", body: "Hello there." }],
      allow: { to: { $regex: "^\\w+@acme\\.example$" }, body: { $exists: true } },
    },
  ]).flat(),
});

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 30];
console.log(
  `${machine()}\n\n| Sources by sinks | Every path | Runs | Import | Scan | Ratio |\n|---|---|---|---|---|---|`,
);
for (const size of sizes) {
  for (const state of ["open", "blocked"]) {
    await inProject({ "agent.js": agent(size, state === "blocked"), "trust-boundary.yaml": config(size) }, (cwd) => {
      const load = () => timed(["agent.js"], { cwd, env: { OPENAI_API_KEY: "unused" } }).seconds;
      const before = [load(), load(), load()];
      const { seconds, stdout } = timed([CLI, "scan", "--json"], { cwd, status: state === "open" ? 1 : 0 });
      const imported = median([...before, load(), load()]);
      const { paths, runs } = JSON.parse(stdout);
      if (paths.length !== size * size || paths.some((path) => path.state !== state))
        throw new Error(`Not every path is ${state}.`);
      const cells = [
        `${size} by ${size}`,
        state,
        runs,
        `${imported.toFixed(2)} s`,
        `${seconds.toFixed(1)} s`,
        (seconds / imported).toFixed(1),
      ];
      console.log(`| ${cells.join(" | ")} |`);
    });
  }
}
