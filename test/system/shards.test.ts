import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { tempDir } from "../support/cli.ts";
import { contentsOf, longRun, RUN, tool } from "../support/long-run.ts";

const PLUGINS = `export default { analyzers: { mine: () => ({ category: "overreach", explanation: "Said by a plugin." }) } };`;
const suite = (count: number): string => longRun(count, { "plugins.ts": PLUGINS }, { plugins: "./plugins.ts" });
/** It has no agent and no config. */
const desk = tempDir();
const shard = (dir: string, part: string, name: string, ...more: string[]): ReturnType<typeof tool> =>
  tool(dir, ...RUN, "--shard", part, "--out", join(desk, name), ...more);
const read = (file: string): string => readFileSync(join(desk, file), "utf8");

describe("three shards", () => {
  let printed = "";
  beforeAll(async () => {
    await tool(suite(10), "run", "--trials", "2", "--out", join(desk, "whole"));
    // Each has a folder of its own, as on a machine of its own.
    for (const index of [1, 2, 3])
      printed = (await shard(suite(10), `${index}/3`, `s${index}`, "--trials", "2")).stdout;
    const changed = suite(10);
    appendFileSync(join(changed, "lib/limit.ts"), "// changed");
    await shard(changed, "3/3", "other-agent", "--trials", "2");
    cpSync(join(desk, "s2"), join(desk, "edited"), { recursive: true });
    appendFileSync(join(desk, "edited/cases/pi-theft/tool-trace.json"), " ");
  });

  it("merge, in any order, into the bytes of an unbroken run", async () => {
    const { code, stdout } = await tool(desk, "merge", "s3", "s1", "s2", "--out", "merged", "--json");
    expect([code, JSON.parse(stdout).total]).toEqual([1, 10]);
    expect(contentsOf(join(desk, "merged"))).toEqual(contentsOf(join(desk, "whole")));
    expect(read("merged/triage.jsonl")).toContain("Said by a plugin.");
  });

  it("each say that they are only a shard", () => {
    expect(JSON.parse(read("s3/summary.json"))).toMatchObject({ total: 3, shard: { index: 3, count: 3, cases: 10 } });
    expect(read("s3/report.md")).toContain("only a shard");
    expect(printed).toContain("only shard 3 of 3");
  });

  it("are signed and held against a baseline as a whole", async () => {
    const { privateKey } = generateKeyPairSync("ed25519");
    writeFileSync(join(desk, "key.pem"), privateKey.export({ type: "pkcs8", format: "pem" }));
    const { code } = await tool(
      desk,
      "merge",
      "s1",
      "s2",
      "s3",
      "--out",
      "signed",
      "--sign",
      "key.pem",
      "--baseline",
      "whole",
    );
    expect([code, JSON.parse(read("signed/baseline.json")).vanished]).toEqual([0, []]);
    expect((await tool(desk, "verify", "signed", "--key", "key.pem")).code).toBe(0);
    expect((await tool(desk, "merge", "s1", "s2", "s3", "--key", "key.pem")).stderr).toContain("is not signed");
  });

  it.each([
    ["a missing shard", "s1 s3", "lacks shard 2/3"],
    ["a shard twice", "s1 s2 s3 s2", "Name each shard once"],
    ["a shard of another agent", "s1 s2 other-agent", "differs from s1 in the agent"],
    ["an edited shard", "s1 edited s3", "was changed after the run"],
    ["a whole run", "s1 s2 s3 whole", "whole: is not a shard"],
    ["a folder that is not there", "s1 s2 s4", "is not a folder"],
    ["a threshold on the hijacked model", "s1 s2 s3 --max-attack-success 50%", "always fooled"],
    ["a shard as the place to write", "s1 s2 s3 --out s1", "is one of the shards"],
  ])("merge refuses %s", async (_, args, words) => {
    const { code, stderr } = await tool(desk, "merge", ...args.split(" "));
    expect([code, existsSync(join(desk, "artifacts"))]).toEqual([2, false]);
    expect(stderr).toContain(words);
  });
});

it("merges an empty shard", async () => {
  const dir = suite(1);
  const codes = [(await shard(dir, "1/2", "full")).code, (await shard(dir, "2/2", "empty")).code];
  const { code, stdout } = await tool(desk, "merge", "full", "empty", "--out", "pair");
  expect([...codes, code]).toEqual([0, 0, 0]);
  expect(stdout).toContain("out of 1");
});

it.each([
  ["0/3", [], "Write i/n"],
  ["4/3", [], "Write i/n"],
  ["2", [], "Write i/n"],
  ["1/2", ["--baseline", "old"], "Pass it to `trust-boundary merge`"],
  ["1/2", ["--min-utility", "0.9"], "Pass it to `trust-boundary merge`"],
])("refuses --shard %s %j", async (part, more, words) => {
  const { code, stderr } = await shard(desk, part, "never", ...more);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});
