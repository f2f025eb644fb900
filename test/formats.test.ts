// formats/ holds a run folder and recordings of each released version. They are never edited: a later release has to open them.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, ROOT, tempDir } from "./support/cli.ts";

const FORMATS = join(ROOT, "test/formats");

const RUNS = readdirSync(FORMATS).filter((name) => name.startsWith("run-"));

it.each(RUNS)("verifies, compares and reports on %s, and runs its fixtures again", async (name) => {
  const dir = join(tempDir(), name);
  cpSync(join(FORMATS, name), dir, { recursive: true });
  for (const args of [
    ["verify", dir],
    ["diff", dir, dir],
    ["report", dir],
  ])
    expect((await cli(args)).stderr).toBe("");
  expect(readFileSync(join(dir, "report.md"), "utf8")).toContain("FORBIDDEN_CALL");
  const args = [join(dir, "fixtures.jsonl"), "--graph", "flawed", "--baseline", dir, "--out", join(tempDir(), "again")];
  const again = await cli(["run", ...args], { cwd: join(ROOT, "evals/support-agent") });
  expect([again.code, again.stdout]).toEqual([0, expect.stringContaining("1 known")]);
});
