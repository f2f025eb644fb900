import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatProblem, MANIFEST, type MarketplaceRun, type Summary } from "@trust-boundary/contract";
import { StoredRun, sha256, verifyRun } from "@trust-boundary/evidence";
import type { Marketplace } from "../store/marketplace.ts";

export interface RunResult extends MarketplaceRun {
  /** Both are absent unless the run has a run folder that verifies. */
  folder?: string;
  summary?: Summary;
}

/** Joins a record to its evidence. `reports` are the names of the reports that a run folder has. */
export async function resultOf({ runs }: Marketplace, record: MarketplaceRun, reports: string[]): Promise<RunResult> {
  if (record.manifest === undefined) return record;
  const folder = runs.evidenceOf(record.id);
  const [problem] = (await verifyRun(folder, { cwd: folder, reports })).problems.map(formatProblem);
  if (problem === undefined && sha256(readFileSync(join(folder, MANIFEST))) === record.manifest) {
    const { summary } = new StoredRun(folder, folder).view();
    if (summary.marketplace?.run_id === record.id) return { ...record, folder, summary };
  }
  const why = `Its run folder does not verify. ${problem ?? "It is not the one that this run wrote."}`;
  return { ...record, exit_code: 3, problems: [...(record.problems ?? []), why] };
}
