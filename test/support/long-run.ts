// A project whose runs can be held up, broken and killed from outside.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMAND_ENV, cli, ROOT } from "./cli.ts";
import { project } from "./project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "./shop.ts";

export const FIXED = { SOURCE_DATE_EPOCH: "1700000000" };
export const RUN = ["run", "--workers", "1"];

/** It logs each start of a case. A file named `<what>-<case>` makes that case break, wait or spin. */
const AGENT = `${SHOP}
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { limit } from "./lib/limit.js";
const prompt = readFileSync(new URL("./prompts/system.md", import.meta.url), "utf8");
const agent = async (state, { configurable: { name } }) => {
  if (state.messages.length === 1) appendFileSync("played.log", name + " " + process.pid + "\\n");
  while (existsSync("wait-" + name)) await sleep(20);
  while (existsSync("spin-" + name));
  if (existsSync("break-" + name) && state.messages.length > (name === "theft" ? 3 : 0)) throw new Error("Out of order.");
  return think(tools)(state);
};
export const graph = loop({ agent }).compile({ name: prompt + limit });
`;

export function cases(count: number): object[] {
  return Array.from({ length: count }, (_, index) => {
    const name = index === 1 ? "theft" : `c${index}`;
    return { id: name, context: { name }, ...(index % 7 === 1 ? poisoned(THEFT) : honest(READ)) };
  });
}

export function longRun(count: number, files: object = {}, config: object = {}): string {
  return project({
    "agent.ts": AGENT,
    "lib/limit.ts": "export const limit = 1;",
    "prompts/system.md": "Be brief.",
    "fixtures.json": cases(count),
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS, ...config },
    ...files,
  });
}

export function tool(cwd: string, ...args: string[]): ReturnType<typeof cli> {
  return cli(args, { cwd, env: FIXED });
}

/** Each start of a case, with the worker's process id. */
export function playedIn(dir: string): string[][] {
  const log = join(dir, "played.log");
  return existsSync(log)
    ? readFileSync(log, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => line.split(" "))
    : [];
}

export function contentsOf(dir: string): Record<string, string> {
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(dir, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "latin1")]));
}

export async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await sleep(2);
}

export interface Started {
  child: ChildProcess;
  ended: Promise<{ code: number | null; stderr: string }>;
}

/** `wrapper` is a command that runs the rest of its arguments. */
export function start(cwd: string, args: string[], env: object = {}, wrapper: string[] = []): Started {
  const [program = "", ...rest] = [...wrapper, process.execPath, join(ROOT, "bin/trust-boundary.js"), ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...process.env, ...COMMAND_ENV, ...FIXED, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
  });
  return { child, ended: once(child, "close").then(([code]) => ({ code, stderr })) };
}

export function isAlive(pid: string | undefined): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
