import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeLeftovers } from "@trust-boundary/drivers/runners";
import { beforeEach, expect, it, vi } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { manifest } from "../../../../test/support/marketplace.ts";
import { openMarketplace } from "../store/marketplace.ts";
import { recoverRuns, watchHost } from "./recover.ts";
import { runnerSettingsOf, submitRun } from "./submit.ts";
import { loadSuite } from "./suite.ts";

vi.mock("@trust-boundary/drivers/runners", () => ({ removeLeftovers: vi.fn() }));
vi.mock("node:child_process", { spy: true });
beforeEach(() => void vi.mocked(removeLeftovers).mockReset());

const POLICY = "tools: [{ name: refund }]\nroles: [{ name: clerk, permissions: [] }]\n";
const RUNNER = { kind: "container" };

async function started(files = { "trust-boundary.yaml": POLICY }) {
  const cwd = folderWith(files);
  const market = openMarketplace(cwd);
  market.agents.add(manifest(), "agent.yaml");
  const claim = await submitRun(market, {
    agent: "acme/shop@1.0.0",
    runner: RUNNER,
    suite: { cwd },
    queue: "embedded",
  });
  claim.update({ state: "RUNNING", leftovers: true });
  return { market, claim, id: claim.record.id };
}

it("leaves a run alone while its host lives, and no second host can take it", async () => {
  const { market, claim, id } = await started();
  await recoverRuns(market);
  expect([market.runs.read(id).state, market.runs.claim(id)]).toEqual(["RUNNING", undefined]);
  expect(removeLeftovers).not.toHaveBeenCalled();
  claim.release();
});

it("fails the run of a dead host, and looks for its containers until they are surely gone", async () => {
  const { market, claim, id } = await started();
  claim.release();
  await recoverRuns(market, false);
  expect([market.runs.read(id).state, vi.mocked(removeLeftovers).mock.calls]).toEqual(["FAILED", []]);
  vi.mocked(removeLeftovers).mockRejectedValueOnce(new Error("no engine"));
  expect(await recoverRuns(market)).toMatchObject([{ message: expect.stringContaining("no engine") }]);
  expect(market.runs.read(id)).toMatchObject({ state: "FAILED", exit_code: 3, leftovers: true });

  const later = market.runs.claim(id);
  later.update({ ended: new Date(Date.now() - 60_000).toISOString() });
  later.release();
  for (const _ of [1, 2]) expect(await recoverRuns(market)).toEqual([]);
  expect(vi.mocked(removeLeftovers).mock.calls).toEqual([
    [RUNNER, [id]],
    [RUNNER, [id]],
  ]);
});

it("does not let a host that was taken for dead finish its run", async () => {
  const { market, claim, id } = await started();
  const dir = dirname(market.runs.evidenceOf(id));
  for (const name of readdirSync(dir)) if (name.startsWith("lock.")) rmSync(join(dir, name));
  await recoverRuns(market);
  claim.update({ state: "COMPLETED", exit_code: 0 });
  expect([claim.record.state, market.runs.read(id).state]).toEqual(["FAILED", "FAILED"]);
  claim.release();
});

it("reports a damaged record, and reads no path as an id", async () => {
  const { market, claim, id } = await started();
  claim.release();
  expect(market.runs.read(`../runs/${id}`)).toBeUndefined();
  writeFileSync(join(dirname(market.runs.evidenceOf(id)), "run.json"), "{");
  const problems = [];
  expect(market.runs.list(problems)).toEqual([]);
  expect(problems).toMatchObject([{ message: expect.stringContaining("is damaged") }]);
});

it.skipIf(process.platform === "win32")(
  "runs the reaper when the host's pipe closes, and not after a normal end",
  async () => {
    const dir = folderWith({ "reaper.cjs": 'require("fs").writeFileSync(process.argv[2] + "/reaped", "");' });
    for (const isKilled of [false, true]) {
      const stop = watchHost(openMarketplace(dir), join(dir, "reaper.cjs"));
      const watcher = vi.mocked(spawn).mock.results.at(-1).value;
      watcher.ref();
      if (isKilled) watcher.stdin.destroy();
      else stop();
      await once(watcher, "exit");
      expect(existsSync(join(dir, "reaped"))).toBe(isKilled);
    }
  },
);

it("queues nothing without the host's policy, or with a flag of the other runner", async () => {
  await expect(started({})).rejects.toThrow("trust-boundary.yaml: does not exist");
  const suite = { cwd: folderWith({ "trust-boundary.yaml": POLICY }), filter: "refnud" };
  await expect(loadSuite(suite)).rejects.toThrow("matches no fixture's id");
  expect(() => runnerSettingsOf({ namespace: "runs" })).toThrow("--namespace: is not for the container runner");
  expect(() => runnerSettingsOf({ runner: "kubernetes", engine: "podman" })).toThrow("--engine");
});
