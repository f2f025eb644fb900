import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { Pool } from "./pool.ts";

function poolOf(options, startMs = 0) {
  const agents = [{ id: 0, alive: true }];
  const start = () => {
    agents.push({ id: agents.length, alive: true });
    return sleep(startMs, agents.at(-1));
  };
  const stop = (agent) => Object.assign(agent, { alive: false });
  const pool = new Pool(agents, { size: 2, isolate: false, start, stop, isAlive: ({ alive }) => alive, ...options });
  onTestFinished(pool.close);
  return { pool, agents, run: (ms = 0) => pool.use(({ id }) => sleep(ms, id)) };
}

it("reuses an agent until it dies, and then replaces it", async () => {
  const { agents, run } = poolOf();
  expect([await run(), await run()]).toEqual([0, 0]);
  agents[0].alive = false;
  expect(await run()).toBe(1);
});

it("stops each agent after one run when it isolates them", async () => {
  const { agents, run } = poolOf({ isolate: true });
  expect([await run(), await run()]).toEqual([0, 1]);
  expect(agents.map(({ alive }) => alive)).toEqual([false, false]);
});

it("starts a second agent only once a run has waited", async () => {
  const [patient, eager] = [poolOf({ growAfterMs: 60_000 }), poolOf({ growAfterMs: 1 })];
  expect(await Promise.all([patient.run(), patient.run()])).toEqual([0, 0]);
  expect(await Promise.all([eager.run(100), eager.run()])).toEqual([0, 1]);
});

it("stops an agent that was still starting when it was closed", async () => {
  const { pool, agents, run } = poolOf({}, 50);
  const runs = Promise.all([run(), run()]);
  await sleep(1);
  pool.close();
  await expect(runs).rejects.toThrow("The run was stopped.");
  expect(agents.map(({ alive }) => alive)).toEqual([false, false]);
});
