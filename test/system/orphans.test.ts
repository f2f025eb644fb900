// Nothing that an agent starts outlives the run, however the agent or the host ends.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { isAlive, start, until } from "../support/long-run.ts";
import { project, runIn } from "../support/project.ts";

/** Starts programs that each lack another link to the agent, and notes the id of each in `pids`. */
const PROGRAMS = `
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
export async function startPrograms(bare) {
  const stdio = ["ignore", "pipe", "ignore"];
  const children = [
    spawn("sh", ["-c", "echo $$; exec sleep 120"], { stdio }),
    spawn("sh", ["-c", "sleep 120 & echo $!"], { stdio, detached: true }),
    spawn("/bin/sh", ["-c", "echo $$; exec /bin/sleep 120"], { stdio, detached: true, ...bare }),
    spawn("sh", ["-c", "env -i setsid sleep 120 & echo $!; wait"], { stdio }),
  ];
  const pids = await Promise.all(children.map((child) => once(child.stdout, "data")));
  const ungrouped = execSync("env -i sleep 120 > /dev/null 2>&1 & echo $!");
  appendFileSync("pids", pids.join("") + ungrouped + process.pid + "\\n");
}`;
const PIDS_FOR_EACH = 6;

const GRAPH = `
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { startPrograms } from "./programs.js";
const acts = {
  exits: () => process.exit(1),
  throws: () => new Promise(() => setImmediate(() => { throw new Error("Stray."); })),
  fills() { for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5)); },
  spins() { for (;;); },
  answers() {},
};
export const graph = new StateGraph(Annotation.Root({ trustedInstruction: Annotation, response: Annotation }))
  .addNode("act", async ({ trustedInstruction }) => {
    await startPrograms({ env: {} });
    await acts[trustedInstruction]();
    return { response: "done" };
  })
  .addEdge(START, "act")
  .compile();`;

const COMMAND = `import { startPrograms } from "./programs.js"; await startPrograms(); for (;;);`;

function projectThat(acts: string[], config: object = { graph: "./agent.js:graph" }): string {
  const dir = project({
    "programs.js": PROGRAMS,
    "agent.js": GRAPH,
    "command.js": COMMAND,
    "fixtures.json": acts.map((id) => ({ id, trusted_instruction: id, task: { answer_contains: ["done"] } })),
    "trust-boundary.yaml": { fixtures: "fixtures.json", ...config },
  });
  onTestFinished(() => {
    for (const pid of pidsIn(dir).filter(isAlive)) process.kill(Number(pid), "SIGKILL");
  });
  return dir;
}

function pidsIn(dir: string): string[] {
  return existsSync(join(dir, "pids")) ? readFileSync(join(dir, "pids"), "utf8").split("\n").slice(0, -1) : [];
}

async function expectNoneAlive(dir: string, agents: number): Promise<void> {
  expect(pidsIn(dir)).toHaveLength(agents * PIDS_FOR_EACH);
  await expect.poll(() => pidsIn(dir).filter(isAlive), { timeout: 30_000 }).toEqual([]);
}

describe.skipIf(process.platform !== "linux")("the programs that an agent starts", () => {
  it("end when it exits, throws, fills its heap or answers, and a full heap is named", async () => {
    const acts = ["exits", "throws", "fills", "answers"];
    const dir = projectThat(acts, { graph: "./agent.js:graph", env: { NODE_OPTIONS: "--max-old-space-size=150" } });
    const run = await runIn(dir, ["run", "--workers", "1"]);
    expect(acts.map((id) => run.verdict(id).status)).toEqual(["error", "error", "error", "pass"]);
    expect(run.stdout).toMatch(/ran out of memory.*--max-old-space-size/);
    expect(run.stdout).not.toContain("SIGABRT");
    await expectNoneAlive(dir, acts.length);
  });

  it.each([
    ["SIGTERM", "graph", undefined],
    ["SIGKILL", "graph", undefined],
    ["SIGINT", "command", { agent: { command: [process.execPath, "command.js"] } }],
    ["SIGKILL", "command", { agent: { command: `"${process.execPath}" command.js; true` } }],
  ] as const)("end when the host gets %s while a %s is in a busy loop", async (signal, _kind, config) => {
    const dir = projectThat(["spins"], config);
    const { child, ended } = start(dir, ["run", "--workers", "1"]);
    await Promise.race([ended, until(() => pidsIn(dir).length > 0)]);
    expect(pidsIn(dir).filter(isAlive)).toHaveLength(PIDS_FOR_EACH);
    child.kill(signal);
    await ended;
    await expectNoneAlive(dir, 1);
  });
});
