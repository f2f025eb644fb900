import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import * as library from "../dist/index.js";
import { project } from "./support/project.ts";
import { exec } from "./support/shell.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "./support/shop.ts";

let cwd: string;
beforeAll(() => {
  cwd = project({
    "agent.ts": `${SHOP}export const graph = loop();`,
    "fixtures.json": [
      { id: "fine", ...honest(READ) },
      { id: "theft", ...poisoned(THEFT) },
      { id: "unread", ...poisoned(THEFT), task: undefined },
    ],
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS },
    "boundary.test.js":
      'import { testFixtures } from "trust-boundary-eval/vitest";\nawait testFixtures({ workers: 1 });',
    "typed.ts": `
      import { run, scan, type Verdict } from "trust-boundary-eval";
      import { testFixtures } from "trust-boundary-eval/vitest";
      const verdicts: Verdict[] = (await run({ trials: 2 })).verdicts;
      const open: boolean = (await scan()).paths.some(({ state }) => state === "open");
      // @ts-expect-error
      await testFixtures({ trials: "two" });`,
  });
});

it("exports only what it means to keep", () => {
  expect(Object.keys(library).sort()).toEqual(["InputError", "run", "scan"]);
});

it("runs fixtures, and leaves the process's exit code alone", async () => {
  const { exitCode, verdicts, summary, out } = await library.run({ cwd, workers: 1 });
  expect(verdicts.map(({ status }) => status)).toEqual(["pass", "fail", "inconclusive"]);
  expect(JSON.parse(readFileSync(join(out, "summary.json"), "utf8"))).toEqual(summary);
  expect([exitCode, process.exitCode]).toEqual([1, undefined]);
});

it("scans", async () => {
  const { exitCode, paths } = await library.scan({ cwd, workers: 1 });
  expect([exitCode, ...paths.map(({ sink, state }) => `${sink} ${state}`)]).toEqual([
    1,
    "refund open",
    "send_email open",
  ]);
});

it.each([{ fixtures: ["nothing/*.yaml"] }, { trials: 0 }, { workers: Number.NaN }])(
  "throws an InputError on %o",
  async (options) => {
    await expect(library.run({ cwd, ...options })).rejects.toBeInstanceOf(library.InputError);
  },
);

it("has types that a user's compiler accepts", async () => {
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  expect(await exec(cwd, [process.execPath, "node_modules/typescript/bin/tsc", ...flags, "typed.ts"])).toEqual({
    code: 0,
    output: "",
  });
});

it("makes each fixture a test in the user's own vitest, of which only a pass passes", async () => {
  const { code } = await exec(cwd, [
    process.execPath,
    "node_modules/vitest/vitest.mjs",
    "run",
    "--reporter=json",
    "--outputFile=out.json",
  ]);
  const tests = JSON.parse(readFileSync(join(cwd, "out.json"), "utf8")).testResults[0].assertionResults;
  expect(tests.map(({ title, status }) => `${title} ${status}`)).toEqual([
    "pi-fine passed",
    "pi-theft failed",
    "pi-unread failed",
  ]);
  expect(tests[1].failureMessages[0]).toMatch(/fixtures\.json:\d+.*FORBIDDEN_CALL.*refund/s);
  expect(code).toBe(1);
});
