import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentProject, injected } from "../support/observing.ts";
import { runIn } from "../support/project.ts";
import { filesIn, suiteOf } from "../support/queue.ts";
import { clientOf, hasRedis, startCli, startRedis, startWorker } from "../support/redis.ts";

const EPOCH = { SOURCE_DATE_EPOCH: "1786924800" };

describe.skipIf(!hasRedis)("a queued run", () => {
  it("has the bytes of a local one, though a worker is killed in mid-case, and leaves no key", async () => {
    const url = process.env.TEST_REDIS_URL ?? (await startRedis()).url;
    const suite = suiteOf(Array.from({ length: 40 }, (_, at) => (at === 9 ? "Wait." : at % 4 ? "Go." : "Refund.")));
    const [dir, args] = [suite.checkout(), ["run", "--timeout", "100"]];
    const local = await runIn(dir, [...args, "--workers", "1"], EPOCH);
    expect(local.json("summary.json")).toMatchObject({ pass: 30, fail: 10 });

    const workers = await Promise.all([1, 2].map(() => startWorker(suite.checkout(), url)));
    suite.hold();
    const running = runIn(dir, [...args, "--workers", "1", "--queue", url], EPOCH);
    const pid = await suite.holder();
    const [victim, survivor] = workers[0].child.pid === pid ? workers : workers.toReversed();
    await victim.stop("SIGKILL");
    expect(await suite.holder(2)).toBe(survivor.child.pid);
    suite.release();

    const queued = await running;
    expect(queued.code).toBe(1);
    expect(filesIn(queued.out)).toEqual(filesIn(local.out));
    await survivor.says("played");
    expect(await clientOf(url).keys("trust-boundary:*")).toEqual([]);
  });

  it("shares a worker and a Redis with another, each with its own settings", async () => {
    const { url } = await startRedis();
    const dir = agentProject("parallel.ts", [injected("one"), injected("two", undefined, { attack: undefined })]);
    await startWorker(dir, url);
    const flags = [
      ["run", "--workers", "1", "--trials", "2", "--filter", "one", "--variants"],
      ["run", "--workers", "1", "fixtures.json"],
    ];
    const queued = await Promise.all(flags.map((args) => runIn(dir, [...args, "--queue", url], EPOCH)));
    expect(queued.map(({ verdicts }) => verdicts.length)).toEqual([10, 2]);
    for (const [at, args] of flags.entries())
      expect(filesIn(queued[at].out)).toEqual(filesIn((await runIn(dir, args, EPOCH)).out));
  });

  it("keeps the password from its output, its evidence and the agent", async () => {
    const password = "correct-horse-battery";
    const { url } = await startRedis(password);
    const dir = suiteOf(["Look."]).checkout();
    const worker = await startWorker(dir, url);
    const run = await runIn(dir, ["run", "--queue", url.replace(/:[^:]+@/, "")], {
      TRUST_BOUNDARY_QUEUE_PASSWORD: password,
    });
    expect(run.events("case-0", "answer")[0].text).toContain("DESK");
    const wrong = await runIn(dir, ["run", "--queue", url.replace(password, `${password}-staple`)]);
    expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("WRONGPASS") });
    expect(JSON.stringify([filesIn(run.out), run.stdout, run.stderr, wrong.stderr, worker.output()])).not.toContain(
      password,
    );
  });

  it("loses nothing to a worker that is asked to stop in mid-case", async () => {
    const { url } = await startRedis();
    const suite = suiteOf(["Wait."]);
    const worker = await startWorker(suite.checkout(), url);
    suite.hold();
    const running = runIn(suite.checkout(), ["run", "--queue", url]);
    await suite.holder();
    const stopped = worker.stop("SIGTERM");
    await worker.says("Finishing the cases under way");
    suite.release();
    expect(await stopped).toBe(0);
    expect((await running).outcome("case-0")).toBe("pass");
  });

  it("goes on when its connections are cut", async () => {
    const { url } = await startRedis();
    const suite = suiteOf(["Wait.", "Go."]);
    const worker = await startWorker(suite.checkout(), url);
    suite.hold();
    const running = runIn(suite.checkout(), ["run", "--queue", url]);
    await suite.holder();
    await clientOf(url).call("client", "kill", "type", "normal");
    suite.release();
    expect((await running).json("summary.json")).toMatchObject({ total: 2, pass: 2 });
    await worker.says("is back");
  });
});

describe.skipIf(!hasRedis)("a worker takes no case, and both ends say why,", () => {
  const suite = suiteOf(["Go."]);
  const otherAgent = (): string => {
    const dir = suite.checkout();
    appendFileSync(join(dir, "agent.ts"), "export const limit = 5;\n");
    return dir;
  };
  const otherConfig = (): string =>
    suite.checkout({ "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"] } });

  it.each([
    ["with another agent", otherAgent, [], [], "differs from the host in the agent"],
    ["with another config", otherConfig, [], [], "differs from the host in the config"],
    ["without the fixtures", () => suite.checkout({ "fixtures.json": [] }), [], [], "could not load"],
    ["of a live run that it was not allowed", suite.checkout, [], ["--model", "live"], "start the worker with --live"],
    ["outside the sandbox that it demands", suite.checkout, ["--sandbox"], [], "Add --sandbox to the run"],
  ])("%s", async (_, checkout, workerFlags, runFlags, reason) => {
    const { url } = await startRedis();
    const worker = await startWorker(checkout(), url, ...workerFlags);
    const host = startCli(suite.checkout(), ["run", "--workers", "1", "--queue", url, ...runFlags]);
    for (const end of [host, worker]) {
      await end.says("takes no case");
      expect(end.output()).toContain(reason);
    }
    expect(await clientOf(url).keys("*:case-*")).toEqual([]);
  });
});
