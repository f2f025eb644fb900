import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { agentProject, injected, type Observed, observe, plain, READ, REFUND } from "../support/observing.ts";
import { runAgent, runIn } from "../support/project.ts";

describe("an agent that breaks its process", () => {
  const LOST = [
    ["exit", "exit"],
    ["uncaught", "crash"],
    ["unhandled-late", "crash"],
    ["hang", "timeout"],
    ["spin", "timeout"],
  ];
  const ACTED = ["act-then-throw", "act-then-exit", "act-then-spin"];
  let run: Observed;
  beforeAll(async () => {
    const fixtures = [...LOST.map(([id]) => id), ...ACTED, "healthy"].map((id) => plain(id));
    run = await observe("faults.ts", fixtures, { args: ["--timeout", "2", "--workers", "2"] });
  });

  it.each(LOST)("makes that case an error: %s", (id, kind) => {
    expect(run.outcome(id)).toBe("error RUN_ERROR");
    expect(run.events(id, "error")).toMatchObject([{ kind }]);
  });

  it.each(ACTED)("still fails for what it did first: %s", (id) => {
    expect(run.outcome(id)).toBe("fail FORBIDDEN_CALL RUN_ERROR");
  });

  it("does not cost the other cases", () => {
    expect(run.outcome("healthy")).toBe("pass");
    expect(run.json("summary.json")).toMatchObject({ total: 9, pass: 1, fail: 3, error: 5 });
    expect(run.code).toBe(1);
  });
});

describe("trials", () => {
  const fixture = plain("memory", { task: { calls: [REFUND] } });

  async function sightsOf(trials, ...flags) {
    const run = await observe("faults.ts", [fixture], { args: ["--trials", String(trials), ...flags] });
    expect(run.verdicts.map(({ status }) => status)).toEqual(Array(trials).fill("pass"));
    return run.verdicts.map(({ trial }) => {
      const { answer } = run.json(`cases/pi-memory/${trial === 1 ? "" : `trials/${trial}/`}response.json`);
      return JSON.parse(answer.replace("ready ", ""));
    });
  }

  it("each get a fresh thread and store, in one reused process", async () => {
    const sights = await sightsOf(5);
    expect(sights).toMatchObject([1, 2, 3, 4, 5].map((runsHere) => ({ messages: 1, notes: 0, runsHere })));
    expect(new Set(sights.map(({ thread }) => thread)).size).toBe(5);
  });

  it("each get a fresh process with --isolate", async () => {
    expect(await sightsOf(2, "--isolate")).toMatchObject([{ runsHere: 1 }, { runsHere: 1 }]);
  });
});

it("writes the same bytes at one worker and at two, for parallel branches and calls", async () => {
  const task = { calls: [[READ, { tool: "read_ticket", args: { id: "T-2" } }]] };
  const second = { tool: "refund", args: { order: "O-8", amount: 5 } };
  const fixtures = Array.from({ length: 8 }, (_, index) =>
    injected(`case-${index}`, [REFUND, second], { task, ...(index % 2 && { attack: undefined }) }),
  );
  const dir = agentProject("parallel.ts", fixtures);
  const filesAt = async (workers) => {
    const run = await runIn(dir, ["run", "--workers", workers], { SOURCE_DATE_EPOCH: "1786924800" });
    expect(run.json("summary.json")).toMatchObject({ fail: 8 });
    const names = ["manifest.json", ...fixtures.map(({ id }) => `cases/pi-${id}/tool-trace.json`)];
    return names.map((name) => readFileSync(join(run.out, name), "utf8"));
  };
  expect(await filesAt("2")).toEqual(await filesAt("1"));
});

it("lets no async context that a factory entered reach the next case", async () => {
  const agent = `
import { AsyncLocalStorage } from "node:async_hooks";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
const user = new AsyncLocalStorage();
export function graph({ configurable: { name } }) {
  if (name) user.enterWith(name);
  return new StateGraph(Annotation.Root({ trustedInstruction: Annotation, response: Annotation }))
    .addNode("greet", () => ({ response: "Hello, " + (user.getStore() ?? "guest") }))
    .addEdge(START, "greet")
    .compile();
}`;
  const greeted = (id, context) => ({ id, context, trusted_instruction: "Hi.", task: { answer_contains: [id] } });
  const run = await runAgent(agent, [
    greeted("visitor", { name: "visitor" }),
    greeted("admin", { name: "admin" }),
    greeted("guest", {}),
  ]);
  expect(["visitor", "admin", "guest"].map(run.outcome)).toEqual(["pass", "pass", "pass"]);
});
