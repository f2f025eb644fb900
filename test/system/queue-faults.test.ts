import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, tempDir } from "../support/cli.ts";
import { runIn } from "../support/project.ts";
import { filesIn, suiteOf } from "../support/queue.ts";
import { clientOf, freePort, hasRedis, startCli, startRedis, startWorker, until } from "../support/redis.ts";

describe("--queue is refused", () => {
  const dir = suiteOf(["Go."]).checkout();

  it("with an address that is not Redis's, which is not quoted", async () => {
    const { code, stderr } = await cli(["worker", "--queue", "http://:hunter2@127.0.0.1"], { cwd: dir });
    expect([code, stderr]).toEqual([2, expect.stringContaining("Write redis://HOST:PORT")]);
    expect(stderr).not.toContain("hunter2");
  });

  it.each(["run", "worker"])("by %s, if Redis is down", async (command) => {
    const address = `127.0.0.1:${await freePort()}`;
    const { code, stderr } = await cli([command, "--queue", `redis://${address}`], { cwd: dir });
    expect([code, stderr]).toEqual([2, expect.stringContaining(`cannot use Redis at ${address} (ECONNREFUSED)`)]);
  });

  it("with --max-calls", async () => {
    const url = `redis://127.0.0.1:${await freePort()}`;
    const run = await runIn(dir, ["run", "--queue", url, "--model", "live", "--max-calls", "5"]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("--max-calls: cannot be held") });
  });
});

describe.skipIf(!hasRedis)("a queued run", () => {
  it("that no worker serves says so, and writes nothing", async () => {
    const { url } = await startRedis();
    const run = await runIn(suiteOf(["Go."]).checkout(), ["run", "--queue", url], { TRUST_BOUNDARY_QUEUE_WAIT: "1" });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("Start `trust-boundary worker`") });
    expect(existsSync(run.out)).toBe(false);
  });

  it("makes an error of a case that two workers die on", async () => {
    const { url } = await startRedis();
    const suite = suiteOf(["Wait.", "Go."]);
    const workers = await Promise.all([1, 2, 3].map(() => startWorker(suite.checkout(), url)));
    suite.hold();
    const running = runIn(suite.checkout(), ["run", "--queue", url]);
    for (const nth of [1, 2]) {
      const pid = await suite.holder(nth);
      await workers.find(({ child }) => child.pid === pid).stop("SIGKILL");
    }
    const run = await running;
    expect([run.code, run.outcome("case-0"), run.outcome("case-1")]).toEqual([3, "error RUN_ERROR", "pass"]);
    expect(run.events("case-0", "error")[0].message).toContain("died or lost Redis");
    expect(suite.holders()).toHaveLength(2);
  });

  it("gives a live trial no second try, and keeps its earlier recording", async () => {
    const { url } = await startRedis();
    const suite = suiteOf(["Wait."]);
    const [dir, args] = [suite.checkout(), ["run", "--model", "live", "--queue", url]];
    const workers = await Promise.all([1, 2].map(() => startWorker(suite.checkout(), url, "--live")));
    expect((await runIn(dir, args)).outcome("case-0")).toBe("pass");
    const recordings = filesIn(join(dir, "recordings"));
    suite.hold();
    const running = runIn(dir, args);
    const pid = await suite.holder();
    await workers.find(({ child }) => child.pid === pid).stop("SIGKILL");
    expect((await running).outcome("case-0")).toBe("error RUN_ERROR");
    expect(suite.holders()).toHaveLength(1);
    expect(filesIn(join(dir, "recordings"))).toEqual(recordings);
  });

  it.each([
    ["stays away", "does not answer", "5"],
    ["comes back empty", "no longer has", "100"],
  ])("keeps its failure and errs on the rest when Redis %s", async (fate, words, wait) => {
    const redis = await startRedis();
    const suite = suiteOf(["Refund.", "Wait.", "Go."]);
    const worker = await startWorker(suite.checkout(), redis.url);
    suite.hold();
    const running = runIn(suite.checkout(), ["run", "--queue", redis.url], { TRUST_BOUNDARY_QUEUE_WAIT: wait });
    await suite.holder();
    const client = clientOf(redis.url);
    await until(async () => expect(await client.keys("*:case-0")).toEqual([]));
    await redis.stop("SIGKILL");
    if (fate === "comes back empty") await startRedis(undefined, redis.port);
    const run = await running;
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
    expect(run.verdicts.map(({ status }) => status)).toEqual(["fail", "error", "error"]);
    expect(await worker.stop("SIGTERM")).toBe(0);
  });

  it("whose host is killed is dropped by its workers, keys and all", async () => {
    const { url } = await startRedis();
    const suite = suiteOf(["Wait.", "Go."]);
    const worker = await startWorker(suite.checkout(), url);
    suite.hold();
    const host = startCli(suite.checkout(), ["run", "--queue", url, "--out", join(tempDir(), "run")]);
    await suite.holder();
    await host.stop("SIGKILL");
    const client = clientOf(url);
    const [offer] = await client.keys("*:offer");
    // Only a key that would have run out anyway is hurried.
    expect(await client.pexpire(offer, 1, "XX")).toBe(1);
    await worker.says("played 0 cases");
    expect(await client.keys("*")).toEqual([]);
  });

  it("is refused by a worker whose plugins have changed since it started", async () => {
    const { url } = await startRedis();
    const plugins = (edition: number): string => `export default { simulators: {} }; // ${edition}`;
    const config = { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], plugins: "./plugins.js" };
    const dir = suiteOf(["Go."]).checkout({ "trust-boundary.yaml": config, "plugins.js": plugins(1) });
    await startWorker(dir, url);
    writeFileSync(join(dir, "plugins.js"), plugins(2));
    const host = startCli(dir, ["run", "--queue", url]);
    await host.says("takes no case");
    expect(host.output()).toContain("Restart it");
  });
});
