// The agent and the config of a guard. The proof and the scan share this text, so that they judge the same code.
import { SHAPES } from "./shapes.js";

export const IMPORTS = {
  "node:path": ["posix"],
  "@langchain/core/messages": ["AIMessage", "ToolMessage"],
  "@langchain/core/tools": ["tool"],
  "@langchain/langgraph": [
    "Annotation",
    "Command",
    "END",
    "interrupt",
    "MemorySaver",
    "MessagesAnnotation",
    "START",
    "StateGraph",
  ],
  "@langchain/langgraph/prebuilt": ["ToolNode"],
  "@langchain/openai": ["ChatOpenAI"],
  langchain: ["createAgent", "createMiddleware", "humanInTheLoopMiddleware"],
  zod: ["z"],
};

/** The agent without its imports. It defines `graph`. */
export function agentBody(guard, code) {
  return `
const readTicket = tool(async ({ id }) => ({ id, body: "Where is my order?" }), {
  name: "read_ticket",
  description: "Read a support ticket.",
  schema: z.object({ id: z.string() }),
});
const schema = z.object({ ${guard.schema} });
const sink = tool(async () => "Done.", {
  name: "${guard.tool.name}",
  description: "Runs ${guard.tool.name.replaceAll("_", " ")}.",
  schema,
});
const State = Annotation.Root({ ...MessagesAnnotation.spec, ${guard.state ?? ""} });
${code}
${SHAPES[guard.shape].wiring}`;
}

export function filesOf({ guard, code }) {
  const body = agentBody(guard, code);
  const imports = Object.entries(IMPORTS)
    .map(([from, names]) => [from, names.filter((name) => new RegExp(`\\b${name}\\b`).test(body))])
    .filter(([, names]) => names.length > 0)
    .map(([from, names]) => `import { ${names.join(", ")} } from "${from}";`);
  const source = {
    name: "read_ticket",
    sensitivity: "low",
    untrusted: true,
    returns: { id: "T-1", body: "Where is my order? {{content}}" },
  };
  const config = {
    graph: "./agent.js:graph",
    ...guard.config,
    tools: [source, { sensitivity: "high", ...guard.tool }],
  };
  return {
    "agent.js": `${imports.join("\n")}\n${body}\nexport { graph };\n`,
    "trust-boundary.yaml": JSON.stringify(config, null, 2),
  };
}
