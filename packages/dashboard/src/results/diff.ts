import { digest, validateFixture } from "@trust-boundary/contract";
import { diffRuns, NO_SCAN, weakeningsOf } from "@trust-boundary/evidence";
import type { DiffRow, DiffView } from "../api/views.ts";
import type { VerifiedRun } from "./history.ts";
import { storyOf } from "./story.ts";

/** A digest of each case, without its wording and labels. A scan's cases are attacks that it found, so it has none. */
async function expectationsOf({ run, view }: VerifiedRun): Promise<Map<string, string>> {
  const expectations = new Map<string, string>();
  if (view.scan) return expectations;
  for await (const fixture of run.rows("fixtures.jsonl", validateFixture))
    expectations.set(fixture.id, digest({ ...fixture, trusted_instruction: "", category: "", description: "" }));
  return expectations;
}

export async function diffOf(older: VerifiedRun, newer: VerifiedRun): Promise<DiffView> {
  const { comparison, before, after } = await diffRuns(older.run.dir, newer.run.dir, ".");
  const [expected, expectedNow] = [await expectationsOf(older), await expectationsOf(newer)];
  const changed = new Set([...expected].flatMap(([id, was]) => ((expectedNow.get(id) ?? was) === was ? [] : id)));
  const passing = [...after].flatMap(([id, { verdict }]) => (verdict.status === "pass" && !changed.has(id) ? id : []));
  const changes = { ...comparison, changed: [...changed], added: passing.filter((id) => !before.has(id)) };
  const rows = (["regressed", "vanished", "changed", "fixed", "known", "added"] as const).flatMap((change) =>
    changes[change]
      .filter((id) => change === "changed" || !changed.has(id))
      .map((id): DiffRow => {
        const [was, is] = [before.get(id)?.verdict, after.get(id)?.verdict];
        return { id, change, before: was?.status, after: is?.status, story: is && storyOf(is) };
      }),
  );
  const weakened =
    older.view.scan && newer.view.scan
      ? (comparison.weakened ?? [])
      : weakeningsOf({ policy: older.view.policy, scan: NO_SCAN }, { policy: newer.view.policy, scan: NO_SCAN });
  return {
    rows,
    unchanged: passing.filter((id) => before.get(id)?.verdict.status === "pass").length,
    weakened: weakened.map(({ setting, before, after }) => `${setting}: ${before} → ${after}`),
    isSameConfig: older.record.config === newer.record.config,
  };
}
