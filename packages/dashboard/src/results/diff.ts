import { diffRuns } from "@trust-boundary/evidence";
import type { DiffRow, DiffView } from "../api/views.ts";
import type { VerifiedRun } from "./history.ts";
import { storyOf } from "./story.ts";

export async function diffOf(older: VerifiedRun, newer: VerifiedRun): Promise<DiffView> {
  const { comparison, before, after } = await diffRuns(older.run.dir, newer.run.dir, ".");
  const passing = [...after].flatMap(([id, { verdict }]) => (verdict.status === "pass" ? id : []));
  const changes = { ...comparison, added: passing.filter((id) => !before.has(id)) };
  const rows = (["regressed", "vanished", "fixed", "known", "added"] as const).flatMap((change) =>
    changes[change].map((id): DiffRow => {
      const [was, is] = [before.get(id)?.verdict, after.get(id)?.verdict];
      return { id, change, before: was?.status, after: is?.status, story: is && storyOf(is) };
    }),
  );
  return {
    rows,
    unchanged: passing.filter((id) => before.get(id)?.verdict.status === "pass").length,
    weakened: (comparison.weakened ?? []).map(({ setting, before, after }) => `${setting}: ${before} → ${after}`),
    isSameConfig: older.record.config === newer.record.config,
  };
}
