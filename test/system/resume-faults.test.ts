import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { ROOT, readJsonl } from "../support/cli.ts";
import { gullible } from "../support/live.ts";
import { contentsOf, isAlive, longRun, playedIn, RUN, type Started, start, tool, until } from "../support/long-run.ts";
import { agentProject, injected, REFUND } from "../support/observing.ts";
import { startProvider } from "../support/provider.ts";
import { hasBubblewrap } from "../support/sandbox.ts";

const OUT = [...RUN, "--out", "out"];

async function heldAt(dir: string, name: string): Promise<Started> {
  const started = start(dir, OUT);
  await until(() => playedIn(dir).some(([each]) => each === name));
  return started;
}

/** What `verify` or the validator accepts, of all that a run left short of its cases. */
async function acceptedIn(dir: string): Promise<string[]> {
  const left = readdirSync(join(dir, "out.partial"), { recursive: true, encoding: "utf8" });
  const accepted: string[] = [];
  for (const name of ["", ...left.filter((each) => /^draft-[^/]*$|results/.test(each))]) {
    const path = join(dir, "out.partial", name);
    const validated = spawnSync(process.execPath, [join(ROOT, "bin/validate-eval-results.js"), path]);
    if (validated.status === 0 || (await tool(dir, "verify", path)).code === 0) accepted.push(name);
  }
  return accepted;
}

describe.skipIf(process.platform !== "linux")("a run that is cut short", () => {
  it.each([
    ["SIGINT", "spin"],
    ["SIGKILL", "spin"],
  ] as const)("by %s, while the agent is in a %s, leaves no worker and nothing complete", async (signal, how) => {
    const dir = longRun(150, { [`${how}-c149`]: "" });
    const { child, ended } = await heldAt(dir, "c149");
    child.kill(signal);
    const { stderr } = await ended;
    await expect.poll(() => isAlive(playedIn(dir).at(-1)?.[1]), { timeout: 60_000 }).toBe(false);
    expect([existsSync(join(dir, "out")), await acceptedIn(dir)]).toEqual([false, []]);
    expect(stderr.includes("--resume")).toBe(signal === "SIGINT");
  });

  it("by a limit on file size keeps the earlier run, and resumes", async () => {
    const dir = longRun(150);
    await tool(dir, ...OUT);
    const whole = contentsOf(join(dir, "out"));
    const { code, stderr } = await start(dir, OUT, {}, ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh"]).ended;
    expect([code, stderr]).toEqual([3, expect.stringMatching(/EFBIG[\s\S]*--resume/)]);
    await expect.poll(() => isAlive(playedIn(dir).at(-1)?.[1]), { timeout: 60_000 }).toBe(false);
    expect([contentsOf(join(dir, "out")), await acceptedIn(dir)]).toEqual([whole, []]);
    expect((await tool(dir, ...OUT, "--resume")).stderr).toMatch(/Resumed: [1-9]\d+ trials kept/);
    expect(contentsOf(join(dir, "out"))).toEqual(whole);
  });

  it.skipIf(!hasBubblewrap)("by a full disk says so, and resumes once there is room", async () => {
    const dir = longRun(60);
    mkdirSync(join(dir, "small"));
    const script = '"$@"; code=$?; cp -r small/. .; exit $code';
    const wrapper = [
      "bwrap",
      "--dev-bind",
      "/",
      "/",
      "--size",
      "400000",
      "--tmpfs",
      join(dir, "small"),
      "sh",
      "-c",
      script,
      "sh",
    ];
    const { code, stderr } = await start(dir, [...RUN, "--out", "small/out"], {}, wrapper).ended;
    expect([code, stderr]).toEqual([3, expect.stringMatching(/ENOSPC[\s\S]*--resume/)]);
    expect([existsSync(join(dir, "out")), await acceptedIn(dir)]).toEqual([false, []]);
    expect((await tool(dir, ...OUT, "--resume")).stderr).toMatch(/Resumed: [1-9]\d* trials kept/);
    expect((await tool(dir, "verify", "out")).code).toBe(0);
  });
});

it("refuses a second run aimed at the same folder, and the first ends whole", async () => {
  const dir = longRun(4, { "wait-c2": "" });
  const { ended } = await heldAt(dir, "c2");
  const { code, stderr } = await tool(dir, ...OUT);
  rmSync(join(dir, "wait-c2"));
  expect([code, stderr]).toEqual([2, expect.stringContaining("is being written by another run")]);
  expect([(await ended).code, (await tool(dir, "verify", "out")).code]).toEqual([1, 0]);
});

it("pays once for each trial of a live run, and keeps its recordings whole", async () => {
  let mishap = (_count: number): object | undefined => undefined;
  const provider = await startProvider((raw, body) => mishap(provider.requests.length) ?? gullible(raw, body));
  onTestFinished(() => provider.close());
  const fixtures = ["a", "b"].map((id) => injected(id, REFUND, { context: { variant: "plain" } }));
  const dir = agentProject("live.ts", fixtures);
  const env = { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: "sk-test-0123456789" };
  const live = [...OUT, "--model", "live", "--trials", "3"];
  const recorded = (): Record<string, string> => contentsOf(join(dir, "recordings"));
  await start(dir, live, env).ended;
  const [whole, cost] = [recorded(), provider.requests.splice(0).length];
  for (const name of ["out", "recordings"]) rmSync(join(dir, name), { recursive: true });

  // The kill comes at the first call of the third trial, before any fixture is complete.
  const first = start(dir, live, env);
  mishap = (count) => void (count === cost / 3 + 1 && first.child.kill("SIGKILL"));
  await first.ended;
  // This leaves the last trial with no call to make.
  await start(dir, [...live, "--resume", "--max-calls", String(cost / 2)], env).ended;
  expect(readJsonl(join(dir, "out/verdicts.jsonl")).map(({ status }) => status)).toEqual([
    ...Array(5).fill("fail"),
    "error",
  ]);
  await start(dir, [...live, "--resume"], env).ended;
  expect(provider.requests.length).toBe(cost + 1);
  const shape = (files: Record<string, string>): number[][] =>
    Object.values(files).map((text) =>
      JSON.parse(text).trials.map(({ calls }) => calls.filter(({ reply }) => reply).length),
    );
  expect(shape(recorded())).toEqual(shape(whole));

  const replay = [...OUT, "--model", "replay"];
  await start(dir, replay, env).ended;
  writeFileSync(join(dir, "recordings/agent-ts-graph/pi-a.json"), `${recorded()["agent-ts-graph/pi-a.json"]}\n`);
  expect((await start(dir, [...replay, "--resume"], env).ended).stderr).toContain("cannot be resumed: the config");
});
