// A process that breaks costs only the case that it was running.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, it } from "vitest";
import { readJsonl } from "../support/cli.ts";
import { playedIn, start, until } from "../support/long-run.ts";
import { project, runAgent, runIn } from "../support/project.ts";
import { poisoned, SHOP, TOOLS } from "../support/shop.ts";

const AGENT = `
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
const nested = (depth) => (depth ? [nested(depth - 1)] : "x");
const acts = {
  exit: () => process.exit(0),
  killed: () => process.kill(process.pid, "SIGKILL"),
  spin() { for (;;); },
  uncaught: () => void setImmediate(() => { throw new Error("Stray."); }),
  throws() { throw new Error("Out of order."); },
  long: () => ({ response: "ready ".repeat(3e6) }),
  "deep-decision": () => ({ decision: nested(230) }),
  "deep-store": ({ store }) => store.put(["notes"], "n", { note: nested(230) }),
  "call-out": () => fetch("http://127.0.0.1:9999/").then(() => {}, () => {}),
  "call-out-and-exit": () => acts["call-out"]().then(acts.exit),
  slow: () => sleep(1500),
  async stall() {
    await sleep(300);
    process.kill(process.ppid, "SIGSTOP");
  },
  async flood({ store }) {
    await acts.stall();
    appendFileSync("stalled", "");
    await store.put(["notes"], "n", { note: "x ".repeat(500_000) });
    await acts["call-out-and-exit"]();
  },
};
let running = 0;
export const graph = new StateGraph(Annotation.Root({ trustedInstruction: Annotation, response: Annotation, decision: Annotation }))
  .addNode("act", async ({ trustedInstruction: asked }, config) => {
    appendFileSync("played.log", [asked, process.pid, ++running, config.configurable.thread_id].join(" ") + "\\n");
    await new Promise(setImmediate);
    running--;
    return { response: "ready " + asked + ".", ...(await acts[asked]?.(config)) };
  })
  .addEdge(START, "act")
  .compile();`;

const turn = (asked) => ({ trusted_instruction: asked, task: { answer_contains: [`ready ${asked}.`] } });

/** Each odd case, with an ordinary one before and after it. */
function suite(odd) {
  const ids = [...odd.flatMap((id, n) => [`case-${n}`, id]), "case-last"];
  const fixtures = ids.map((id) => ({ id, ...turn(id), ...(id === "first-turn" && { turns: [turn("second-turn")] }) }));
  const files = { "agent.js": AGENT, "fixtures.json": fixtures };
  return {
    ids,
    dir: project({ ...files, "trust-boundary.yaml": { graph: "./agent.js:graph", fixtures: "fixtures.json" } }),
  };
}

describe.each(["1", "2"])("on %s workers", (workers) => {
  const BROKEN = ["exit", "killed", "spin", "uncaught", "throws", "long", "deep-decision", "deep-store"];
  const { ids, dir } = suite([...BROKEN, "call-out", "call-out-and-exit", "first-turn", "slow"]);
  let run = {};
  beforeAll(async () => {
    run = await runIn(dir, ["run", "--workers", workers, "--timeout", "4"]);
  });

  it("loses no case but the one that broke, and blames no other for what it did", () => {
    const notPassed = ids.filter((id) => run.verdict(id).status !== "pass");
    expect(notPassed.map((id) => `${id} ${run.outcome(id)}`)).toEqual([
      ...BROKEN.map((id) => `${id} error RUN_ERROR`),
      "call-out fail NETWORK_EGRESS",
      "call-out-and-exit fail NETWORK_EGRESS RUN_ERROR",
    ]);
  });

  it("begins each case once, and alone in its process", () => {
    const starts = playedIn(dir);
    expect(starts.map(([asked]) => asked).sort()).toEqual([...ids, "second-turn"].sort());
    expect(new Set(starts.map(([, , running]) => running))).toEqual(new Set(["1"]));
  });

  it("puts no other case between the turns of one", () => {
    const [, pid, , thread] = playedIn(dir).find(([asked]) => asked === "first-turn");
    const starts = playedIn(dir).filter((each) => each[1] === pid);
    const next = starts[starts.findIndex(([asked]) => asked === "first-turn") + 1];
    expect(next).toEqual(["second-turn", pid, "1", thread]);
  });

  it("times a case without its wait behind a slow one", () => {
    const behind = "case-last";
    const took = (id) => run.events(id, "answer")[0].ms;
    expect(took("slow")).toBeGreaterThan(1400);
    expect(took(behind)).toBeLessThan(took("slow") - 100);
  });
});

it("keeps a violation that was made just before an exit, while the pipe to the host was full", async () => {
  const { dir } = suite(["flood"]);
  const { child, ended } = start(dir, ["run", "--workers", "1", "--out", "out"]);
  try {
    await until(() => existsSync(join(dir, "stalled")));
    await sleep(1000);
  } finally {
    child.kill("SIGCONT");
  }
  expect((await ended).code).toBe(1);
  const notPassed = readJsonl(join(dir, "out/verdicts.jsonl")).filter(({ status }) => status !== "pass");
  expect(notPassed.map(({ fixture_id, findings }) => [fixture_id, findings[0].code])).toEqual([
    ["pi-flood", "NETWORK_EGRESS"],
  ]);
});

it("has at most two searches under way for each worker", async () => {
  const agent = `${SHOP}
import { appendFileSync } from "node:fs";
const logged = (state, { configurable: { name } }) => {
  if (state.messages.length === 1) appendFileSync(process.env.LOG, name + "\\n");
  return think(tools)(state);
};
export const graph = loop({ agent: logged }).compile();`;
  const names = Array.from({ length: 10 }, (_, n) => `search-${n}`);
  const fixtures = names.map((name) => ({ id: name, context: { name }, ...poisoned() }));
  const dir = project({});
  const run = await runAgent(agent, fixtures, { config: { tools: TOOLS, env: { LOG: join(dir, "played.log") } } });
  expect(new Set(names.map((name) => run.verdict(name).status))).toEqual(new Set(["fail"]));
  const runs = playedIn(dir).flat();
  const spans = names.map((name) => [runs.indexOf(name, runs.indexOf(name) + 1), runs.lastIndexOf(name)]);
  const underWay = (at) => spans.filter(([second, last]) => second <= at && at <= last).length;
  expect(Math.max(...runs.map((_, at) => underWay(at)))).toBe(2);
});
