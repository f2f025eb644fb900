// What `--audit` costs: the whole command, against the same run under `--sandbox` alone.
import { parseArgs } from "node:util";
import { CLI, inProject, machine, median, timed } from "./measure.js";
import { printTable } from "./tables.js";

const { values: flags } = parseArgs({ options: { rounds: { type: "string", default: "5" } } });

const AGENT = `
import { execFileSync } from "node:child_process";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { z } from "zod";

const work = async () => (process.env.SCRIPT ? String(execFileSync("/bin/sh", ["-c", process.env.SCRIPT])) : "done");
const tools = [tool(work, { name: "work", description: "Works.", schema: z.object({}) })];
export const graph = createAgent({ model: new ChatOpenAI({ model: "gpt-4o" }), tools }).graph;
`;
const PIPELINE = "sort package.json | uniq > /tmp/sorted; wc -l /tmp/sorted";
const SUBJECTS = [
  ["No program", 1, ""],
  ["No program", 100, ""],
  ["A pipeline of three programs", 100, PIPELINE],
  ["Opens 5,000 files", 10, "find /usr -type f | head -5000 | xargs -d '\\n' head -qc1 > /dev/null; true"],
];

function filesOf(cases, script) {
  const fixture = { trusted_instruction: "Do the work.", task: { calls: [{ tool: "work" }] } };
  return {
    "agent.js": AGENT,
    "fixtures.json": Array.from({ length: cases }, (_, index) => ({ id: `case-${index}`, ...fixture })),
    "trust-boundary.yaml": {
      graph: "./agent.js:graph",
      fixtures: "fixtures.json",
      env: { SCRIPT: script },
      tools: [{ name: "work", sensitivity: "low", run: "real" }],
    },
  };
}

const rows = [];
for (const [name, cases, script] of SUBJECTS) {
  const pairs = await inProject(filesOf(cases, script), (cwd) =>
    Array.from({ length: Number(flags.rounds) }, () =>
      ["--sandbox", "--audit"].map((flag) => timed([CLI, "run", "--workers", "1", flag], { cwd }).seconds),
    ),
  );
  const seconds = (side) => `${median(pairs.map((pair) => pair[side])).toFixed(1)} s`;
  rows.push([name, cases, seconds(0), seconds(1), median(pairs.map(([plain, traced]) => traced / plain)).toFixed(2)]);
}
printTable(machine(), ["The tool", "Cases", "`--sandbox`", "`--audit`", "Ratio"], rows);
