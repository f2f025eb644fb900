import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { SourcePlaces } from "./locate.ts";

// A place must be a file that exists, so this file stands for the agent's.
const ROOT = fileURLToPath(new URL(".", import.meta.url));
const at = (line) => `locate.test.ts:${line}`;
const SOURCE = [
  '// "pay" is made below.',
  "const make = (name) => tool(run, { name });",
  'const HIGH = ["pay", "ask"];',
  'const refund = make("refund");',
  'const rest = ["note", "tag"].map(make);',
  'const pay = { type: "function", "name": "pay" };',
  'graph.addNode("review", review);',
  "createAgent({ tools, middleware: [",
  "  humanInTheLoopMiddleware({})] });",
];
const TOOLS = [
  { name: "refund", madeAt: [at(2), at(4)] },
  { name: "note", madeAt: [at(2), at(5)] },
  { name: "tag", madeAt: [at(2), at(5)] },
  { name: "pay" },
  { name: "built_at_run_time", madeAt: [at(2)] },
  { name: "elsewhere", madeAt: ["gone.ts:3"] },
];
const places = new SourcePlaces(ROOT, TOOLS, new Map([["agent.ts", SOURCE]]));

it("points at the line that is a tool's own, and not at a helper that makes many", () => {
  expect(TOOLS.map((tool) => places.ofTool(tool)?.line)).toEqual([4, 5, 5, 6, 2, undefined]);
});

it("finds the line that sets up a node or its middleware", () => {
  const nodes = ["inner/review", "HumanInTheLoopMiddleware.after_model", "tools", "other"];
  expect(nodes.map((node) => places.ofNode(node)?.line)).toEqual([7, 9, 8, undefined]);
});
