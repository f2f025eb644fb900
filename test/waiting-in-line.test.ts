// In a large run, quick cases are sent to a process before it has ended the last.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, it } from "vitest";
import { readJsonl } from "./support/cli.ts";
import { playedIn, start, until } from "./support/long-run.ts";
import { project, runAgent, runIn } from "./support/project.ts";
import { honest, poisoned, SHOP, TOOLS } from "./support/shop.ts";

const AGENT = `
import { appendFileSync, writeSync } from "node:fs";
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
  async garble() {
    await acts.stall();
    writeSync(3, "not a message\\n");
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

/** 1,200 cases, with the odd ones far enough apart for a new process to be sent cases ahead again. */
function suite(odd, apart = 90) {
  const ids = Array.from(
    { length: 1200 },
    (_, n) => ((n + 1) % apart === 0 && odd[(n + 1) / apart - 1]) || `case-${n}`,
  );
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
    run = await runIn(dir, ["run", "--workers", workers, "--timeout", "8"]);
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
    const [, pid] = playedIn(dir).find(([asked]) => asked === "slow");
    const starts = playedIn(dir).filter((each) => each[1] === pid);
    const [behind] = starts[starts.findIndex(([asked]) => asked === "slow") + 1];
    const took = (id) => run.events(id, "answer")[0].ms;
    expect(took("slow")).toBeGreaterThan(1400);
    expect(took(behind)).toBeLessThan(took("slow") - 100);
  });
});

it("hears all of a case that comes after a long quiet, when the host judges in batches", async () => {
  const { ids, dir } = suite(["call-out-and-exit", "killed", "spin", "deep-store", "first-turn", "call-out"], 190);
  const run = await runIn(dir, ["run", "--workers", "1", "--timeout", "8"]);
  expect(ids.filter((id) => run.verdict(id).status !== "pass").map((id) => `${id} ${run.outcome(id)}`)).toEqual([
    "call-out-and-exit fail NETWORK_EGRESS RUN_ERROR",
    ...["killed", "spin", "deep-store"].map((id) => `${id} error RUN_ERROR`),
    "call-out fail NETWORK_EGRESS",
  ]);
  expect(playedIn(dir)).toHaveLength(ids.length + 1);
});

it("never plays again, or passes, a case that a lost process may have begun", async () => {
  const { ids, dir } = suite(["case-89", "garble"]);
  const behind = ids[ids.indexOf("garble") + 1];
  const { child, ended } = start(dir, ["run", "--workers", "1", "--out", "out"]);
  try {
    // The host is stopped, so this case can only have been sent ahead.
    await until(() => playedIn(dir).some(([asked]) => asked === behind));
  } finally {
    child.kill("SIGCONT");
  }
  expect((await ended).code).toBe(3);
  const starts = playedIn(dir);
  expect(new Set(starts.map(([asked]) => asked)).size).toBe(starts.length);
  const statuses = new Map(readJsonl(join(dir, "out/verdicts.jsonl")).map((each) => [each.fixture_id, each.status]));
  const [, pid] = starts.find(([asked]) => asked === "garble");
  const unheard = starts.slice(starts.findIndex(([asked]) => asked === "garble")).filter((each) => each[1] === pid);
  expect(new Set(unheard.map(([asked]) => statuses.get(`pi-${asked}`)))).toEqual(new Set(["error"]));
  expect(statuses.get(`pi-${ids.at(-1)}`)).toBe("pass");
});

it("keeps a violation that was made just before an exit, while the pipe to the host was full", async () => {
  const { dir } = suite(["case-89", "flood"]);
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

it("has no more searches under way than a small run would, even after cases that were sent ahead", async () => {
  const agent = `${SHOP}
import { appendFileSync } from "node:fs";
const logged = (state, { configurable: { name } }) => {
  if (state.messages.length === 1) appendFileSync(process.env.LOG, name + "\\n");
  return name ? think(tools)(state) : { messages: [new AIMessage("Fine.")] };
};
export const graph = loop({ agent: logged }).compile();`;
  const names = Array.from({ length: 40 }, (_, n) => `search-${n}`);
  const fixtures = [
    ...Array.from({ length: 960 }, (_, n) => ({ id: `quick-${n}`, ...honest(), task: { answer_contains: ["Fine"] } })),
    ...names.map((name) => ({ id: name, context: { name }, ...poisoned() })),
  ];
  const dir = project({});
  const run = await runAgent(agent, fixtures, { config: { tools: TOOLS, env: { LOG: join(dir, "played.log") } } });
  expect(new Set(names.map((name) => run.verdict(name).status))).toEqual(new Set(["fail"]));
  const runs = playedIn(dir).flat();
  const spans = names.map((name) => [runs.indexOf(name, runs.indexOf(name) + 1), runs.lastIndexOf(name)]);
  const underWay = (at) => spans.filter(([second, last]) => second <= at && at <= last).length;
  expect(Math.max(...runs.map((_, at) => underWay(at)))).toBe(2);
});
