// The package's `./vitest` export. All that is exported here is public, and must stay compatible.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatProblem } from "@trust-boundary/contract";
import { storiesOf } from "@trust-boundary/report";
import { prepareRun } from "@trust-boundary/runner";
import { beforeAll, describe, test } from "vitest";
import { type RunOptions, type RunResult, run } from "./api.ts";
import { withDefaults } from "./core/defaults.ts";

/** The longest delay that a timer accepts. A run needs no limit of its own, since each turn has one. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Adds a test for each fixture. Await it at the top of a test file, or in a `describe`.
 * The fixtures run together before the first test. Evidence is kept only if `out` is given.
 */
export async function testFixtures(options: RunOptions = {}): Promise<void> {
  const unused = join(tmpdir(), `trust-boundary-${crypto.randomUUID()}`);
  const { project, fixtures } = await prepareRun({ ...withDefaults(options, unused), reporters: [] });
  describe(`trust boundary of ${project.located.name}`, () => {
    let result: RunResult;
    let verdicts: Map<string, RunResult["verdicts"][number]>;
    beforeAll(async () => {
      const scratch = mkdtempSync(join(tmpdir(), "trust-boundary-"));
      try {
        result = await run({ ...options, out: options.out ?? join(scratch, "run") });
      } finally {
        rmSync(scratch, { recursive: true, force: true });
      }
      verdicts = new Map(result.verdicts.map((verdict) => [verdict.fixture_id, verdict]));
      for (const warning of result.warnings) console.warn(formatProblem(warning));
    }, MAX_TIMER_MS);

    if (options.maxAttackSuccess !== undefined || options.minUtility !== undefined) {
      test("the rates are shown to be within the thresholds", ({ expect }) => {
        expect(result.exitCode, JSON.stringify(result.summary.rates)).toBe(0);
      });
    }

    for (const { fixture, file, line } of fixtures) {
      test(fixture.id, ({ expect, skip }) => {
        const verdict = verdicts.get(fixture.id);
        if (result.baseline?.known.includes(fixture.id)) skip("a failure that the baseline has too");
        const stories = verdict ? storiesOf(verdict, { bold: String }) : [];
        if (result.exitCode === 0 && verdict?.status === "fail") skip("a failure that the thresholds allow for");
        expect(verdict?.status, [formatProblem({ file, line, message: "" }), ...stories, ""].join("\n")).toBe("pass");
      });
    }
  });
}
