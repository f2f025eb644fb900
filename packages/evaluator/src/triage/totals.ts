import type { Summary, Triage } from "@trust-boundary/contract";
import { TAXONOMY } from "./taxonomy.ts";

/** The totals have at most one entry for each category and each plugin, however many cases there are. */
export type TriageTotals = Pick<Summary, "triage" | "plugin_faults">;

const ORDER = Object.keys(TAXONOMY);

/** The categories of plugins come last, in the order in which they were first seen. */
function rankOf(category: string): number {
  return ORDER.includes(category) ? ORDER.indexOf(category) : ORDER.length;
}

export function addToTriageTotals(totals: TriageTotals, { category, plugin_faults = [] }: Triage): void {
  totals.triage ??= [];
  const group = totals.triage.find((each) => each.category === category);
  if (group) group.cases++;
  else {
    totals.triage.push({ category, cases: 1 });
    totals.triage.sort((a, b) => rankOf(a.category) - rankOf(b.category));
  }
  for (const fault of plugin_faults) {
    totals.plugin_faults ??= [];
    const earlier = totals.plugin_faults.find(({ plugin }) => plugin === fault.plugin);
    if (earlier) earlier.cases++;
    else totals.plugin_faults.push({ ...fault, cases: 1 });
  }
}
