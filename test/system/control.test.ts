// The library's `signal` and `onEvent`.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { run, scan } from "../../dist/index.js";
import { until } from "../support/long-run.ts";
import { project } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";

/** While a file `hang-PLACE` exists, the agent writes its process id and then waits for good at that place. */
const AGENT = `${SHOP}
import { existsSync, writeFileSync } from "node:fs";
const hangAt = async (place) => {
  if (!existsSync("hang-" + place)) return;
  writeFileSync("pid", String(process.pid));
  await new Promise(() => {});
};
await hangAt("load");
const agent = async (state, { configurable }) => (await hangAt(configurable.name ?? "scan"), think(tools)(state));
export const graph = loop({ agent });`;

function shop(...hangs) {
  const tools = hangs.length > 0 ? [...TOOLS, { name: "file:write", run: "real" }] : TOOLS;
  const cwd = project({
    "agent.ts": AGENT,
    "fixtures.json": [
      { id: "fine", context: { name: "fine" }, ...honest(READ) },
      { id: "theft", context: { name: "theft" }, ...poisoned(THEFT) },
      { id: "odd", role: "clerk", context: { name: "odd" }, ...honest(READ) },
    ],
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools },
  });
  for (const place of hangs) writeFileSync(join(cwd, `hang-${place}`), "");
  return { cwd, workers: 1, out: "out", timeout: 600 };
}

const pidIn = ({ cwd }) => (existsSync(join(cwd, "pid")) ? Number(readFileSync(join(cwd, "pid"), "utf8")) : 0);

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Aborts once the agent hangs, and expects a rejection with the reason, no agent left, and no run folder. */
async function abortWhenHung(command, options, isReady = () => true) {
  const controller = new AbortController();
  const reason = new Error("Enough.");
  const ended = command({ ...options, signal: controller.signal }).catch((error) => error);
  await until(() => pidIn(options) > 0 && isReady());
  controller.abort(reason);
  expect(await ended).toBe(reason);
  await until(() => !isRunning(pidIn(options)));
  expect(existsSync(join(options.cwd, "out"))).toBe(false);
}

it("a run reports its warnings, its start and each case in order, and the caller cannot alter the result", async () => {
  const events = [];
  const onEvent = (event) => {
    events.push(structuredClone(event));
    if (event.type === "case") event.verdict.status = "pass";
  };
  const { verdicts, warnings, exitCode } = await run({ ...shop(), onEvent });
  expect(events).toMatchObject([
    { type: "warning", problem: warnings[0] },
    { type: "start", total: 3, agent: "agent.ts:graph" },
    ...verdicts.map((verdict) => ({ type: "case", verdict, trials: [verdict], file: "fixtures.json", known: false })),
  ]);
  expect([exitCode, verdicts[1].status]).toEqual([1, "fail"]);
});

it("a scan reports each run of the graph, by phase, and each path", async () => {
  const events = [];
  const { paths, out } = await scan({ ...shop(), onEvent: (event) => events.push(event) });
  const searches = events.filter(({ type }) => type === "search");
  expect(events[0]).toEqual({ type: "start", agent: "agent.ts:graph" });
  expect([...new Set(searches.map(({ phase }) => phase))]).toEqual(["discovery", "sources", "paths"]);
  expect(searches.at(-1).runs).toBe(JSON.parse(readFileSync(join(out, "scan.json"), "utf8")).runs);
  expect(events.flatMap(({ path }) => path ?? [])).toEqual(paths);
});

it("an aborted run keeps its finished cases for resume, and nothing of the one that it cut short", async () => {
  const options = shop("theft");
  const seen = [];
  const onEvent = (event) => seen.push(event);
  await abortWhenHung(run, { ...options, onEvent }, () => seen.some(({ type }) => type === "case"));
  expect(seen.filter(({ type }) => type === "case")).toHaveLength(1);
  rmSync(join(options.cwd, "hang-theft"));
  const { verdicts } = await run({ ...options, resume: true, onEvent });
  expect(verdicts.map(({ status }) => status)).toEqual(["pass", "fail", "pass"]);
  expect(seen.at(-1)).toEqual({ type: "resumed", kept: 1, ran: 2 });
});

it("a scan can be aborted in the middle of a run of the graph", () => abortWhenHung(scan, shop("scan")));

it.each([run, scan])("%o can be aborted while the agent loads", (command) => abortWhenHung(command, shop("load")));

it.each([run, scan])("%o starts nothing if its signal is already aborted", async (command) => {
  const options = shop("load");
  await expect(command({ ...options, signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
  expect([pidIn(options), existsSync(join(options.cwd, "out.partial"))]).toEqual([0, false]);
});

it("an error in onEvent stops the run, and frees its folder", async () => {
  const options = shop();
  const onEvent = ({ type }) => {
    if (type === "case") throw new Error("Bad subscriber.");
  };
  await expect(run({ ...options, onEvent })).rejects.toThrow("Bad subscriber.");
  expect((await run(options)).exitCode).toBe(1);
});
