import type { Summary, Triage } from "@trust-boundary/contract";
import { TAXONOMY } from "./taxonomy.ts";

/** It has an entry for each category and each plugin at most, however many cases there are. */
export type Tally = Pick<Summary, "triage" | "plugin_faults">;

const ORDER = Object.keys(TAXONOMY);

export function addToTally(tally: Tally, { category, plugin_faults = [] }: Triage): void {
  tally.triage ??= [];
  const group = tally.triage.find((each) => each.category === category);
  if (group) group.cases++;
  else {
    tally.triage.push({ category, cases: 1 });
    tally.triage.sort((a, b) => ORDER.indexOf(a.category) - ORDER.indexOf(b.category));
  }
  for (const fault of plugin_faults) {
    tally.plugin_faults ??= [];
    const earlier = tally.plugin_faults.find(({ plugin }) => plugin === fault.plugin);
    if (earlier) earlier.cases++;
    else tally.plugin_faults.push({ ...fault, cases: 1 });
  }
}
