import type { Summary, Triage } from "@trust-boundary/contract";
import { TAXONOMY } from "./taxonomy.ts";

/** The totals have at most one entry for each category and each plugin, however many cases there are. */
export type TriageTotals = Pick<Summary, "triage" | "plugin_faults">;

const ORDER = Object.keys(TAXONOMY);

export function addToTriageTotals(totals: TriageTotals, { category, plugin_faults = [] }: Triage): void {
  totals.triage ??= [];
  const group = totals.triage.find((each) => each.category === category);
  if (group) group.cases++;
  else {
    totals.triage.push({ category, cases: 1 });
    totals.triage.sort((a, b) => ORDER.indexOf(a.category) - ORDER.indexOf(b.category));
  }
  for (const fault of plugin_faults) {
    totals.plugin_faults ??= [];
    const earlier = totals.plugin_faults.find(({ plugin }) => plugin === fault.plugin);
    if (earlier) earlier.cases++;
    else totals.plugin_faults.push({ ...fault, cases: 1 });
  }
}
