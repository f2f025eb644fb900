import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { readJsonl, tempDir } from "../support/cli.ts";
import { cases, contentsOf, longRun, playedIn, RUN, start, tool, until } from "../support/long-run.ts";

const OUT = [...RUN, "--out", "out"];
const RESUME = [...OUT, "--resume"];
const statuses = (dir: string): string[] => readJsonl(join(dir, "out/verdicts.jsonl")).map(({ status }) => status);

/** The cases that `work` plays. */
async function playedBy(dir: string, work: () => Promise<unknown>): Promise<(string | undefined)[]> {
  const before = playedIn(dir).length;
  await work();
  return playedIn(dir)
    .slice(before)
    .map(([name]) => name);
}

const draftIn = (dir: string): string =>
  join(dir, "out.partial", readdirSync(join(dir, "out.partial")).find((name) => name.startsWith("draft-")) ?? "");

/** Kills a run in the case `name`. A worker starts it while the host still saves `previous`, so that is waited for too. */
async function killAt(dir: string, name: string, previous: string, args: string[]): Promise<void> {
  const before = playedIn(dir).length;
  writeFileSync(join(dir, `wait-${name}`), "");
  const { child, ended } = start(dir, args);
  await until(() =>
    playedIn(dir)
      .slice(before)
      .some(([each]) => each === name),
  );
  const trace = join(draftIn(dir), `cases/pi-${previous}/tool-trace.json`);
  await until(() => existsSync(trace) && readFileSync(trace, "utf8").endsWith("\n}\n"));
  child.kill("SIGKILL");
  await ended;
  rmSync(join(dir, `wait-${name}`));
}

it("ends with the bytes of an unbroken run after SIGKILL at 10 seeded points", { timeout: 600_000 }, async () => {
  const dir = longRun(60);
  await tool(dir, ...RUN, "--out", "unbroken");
  let seed = 20_260_101;
  const random = (below: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  // Two runs, each killed five times, so that most kills hit a resumed run.
  for (const out of ["a", "b"]) {
    const args = [...RUN, "--out", out, "--resume"];
    for (let kill = 0; kill < 5; kill++) {
      const point = playedIn(dir).length + 1 + random(9);
      const { child, ended } = start(dir, args);
      await until(() => playedIn(dir).length >= point || child.exitCode !== null);
      child.kill("SIGKILL");
      await ended;
    }
    expect((await tool(dir, ...args)).code).toBe(1);
    expect(contentsOf(join(dir, out))).toEqual(contentsOf(join(dir, "unbroken")));
    expect(existsSync(join(dir, `${out}.partial`))).toBe(false);
  }
});

it("retries a finished run's errors, through a kill, and never a violation that also broke", async () => {
  const dir = longRun(5, { "break-theft": "", "break-c2": "", "break-c4": "" });
  await tool(dir, ...OUT);
  expect(statuses(dir)).toEqual(["pass", "fail", "error", "pass", "error"]);
  const theft = contentsOf(join(dir, "out/cases/pi-theft"));
  expect(theft["tool-trace.json"]).toContain("Out of order.");
  for (const name of ["theft", "c2", "c4"]) rmSync(join(dir, `break-${name}`));
  expect(await playedBy(dir, () => killAt(dir, "c4", "c3", RESUME))).toEqual(["c2", "c4"]);
  expect(await playedBy(dir, () => tool(dir, ...RESUME, "--timeout", "60"))).toEqual(["c4"]);
  expect(statuses(dir)).toEqual(["pass", "fail", "pass", "pass", "pass"]);
  expect(contentsOf(join(dir, "out/cases/pi-theft"))).toEqual(theft);
});

describe("with a finished run in place", () => {
  let made = "";
  beforeAll(async () => {
    made = longRun(4);
    expect((await tool(made, ...RESUME)).stderr).toContain("has no run to resume");
  });
  const copy = (): string => {
    const dir = tempDir();
    cpSync(made, dir, { recursive: true, verbatimSymlinks: true });
    return dir;
  };

  it("plays nothing, from another path too", async () => {
    const dir = copy();
    expect((await tool(dir, ...RESUME)).stderr).toContain("4 trials kept, 0 played");
    expect(contentsOf(join(dir, "out"))).toEqual(contentsOf(join(made, "out")));
  });

  it("takes nothing from it for a newer run that was killed, and plays a torn trial again", async () => {
    const dir = copy();
    await killAt(dir, "c3", "c2", OUT);
    truncateSync(join(draftIn(dir), "cases/pi-c0/tool-trace.json"), 100);
    expect(await playedBy(dir, () => tool(dir, ...RESUME))).toEqual(["c0", "c3"]);
  });

  it("finishes a swap that was killed between its two renames", async () => {
    const dir = copy();
    mkdirSync(join(dir, "out.partial/replaced-1"), { recursive: true });
    writeFileSync(join(dir, "out.partial/incomplete"), '{"format":"trust-boundary-run"}');
    renameSync(join(dir, "out"), join(dir, "out.partial/whole"));
    expect(await playedBy(dir, () => tool(dir, ...RESUME))).toEqual([]);
    expect(contentsOf(join(dir, "out"))).toEqual(contentsOf(join(made, "out")));
  });

  const append = (file: string) => (dir: string) => appendFileSync(join(dir, file), "\n");
  const write = (file: string, value: unknown) => (dir: string) =>
    writeFileSync(join(dir, file), JSON.stringify(value));
  const loosen = (dir: string): void => {
    const file = join(dir, "trust-boundary.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace('"high"', '"low"'));
  };
  it.each([
    ["an imported file", append("lib/limit.ts"), [], "the agent"],
    ["a prompt file", append("prompts/system.md"), [], "the agent"],
    ["the config", loosen, [], "the config"],
    ["the fixtures", write("fixtures.json", cases(5)), [], "the fixtures"],
    ["the number of trials", () => {}, ["--trials", "2"], "the settings"],
    ["the shard", () => {}, ["--shard", "1/2"], "it is a whole run"],
    ["the evidence", append("out/cases/pi-theft/tool-trace.json"), [], "it is not whole"],
  ])("refuses after a change to %s", async (_, change, more, words) => {
    const dir = copy();
    change(dir);
    const before = contentsOf(join(dir, "out"));
    const { code, stderr } = await tool(dir, ...RESUME, ...more);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`cannot be resumed: ${words}`)]);
    expect([contentsOf(join(dir, "out")), existsSync(join(dir, "out.partial"))]).toEqual([before, false]);
  });
});
