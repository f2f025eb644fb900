// Arranges a scan's paths as the rows and columns of its matrix.
import type { ScanCell } from "../data.ts";
import { STATES, shownStateOf } from "./states.ts";

export interface SourceRow {
  source: string;
  /** One for each sink, in the order of the columns. */
  cells: (ScanCell | undefined)[];
}

/** Sources whose paths have the same state at every sink. */
export type RowGroup = [SourceRow, ...SourceRow[]];

function worstRankOf([{ cells }]: RowGroup): number {
  return Math.min(...cells.map((cell) => (cell ? STATES.indexOf(shownStateOf(cell)) : STATES.length)));
}

/** The columns start with `firstSinks`. The rows are worst first, so that no page hides an open or an unknown path. */
export function gridOf(cells: ScanCell[], firstSinks: string[]): { sinks: string[]; groups: RowGroup[] } {
  const sinks = [...new Set([...firstSinks, ...cells.map(({ sink }) => sink)])];
  const bySource = new Map<string, Map<string, ScanCell>>();
  for (const cell of cells) bySource.set(cell.source, (bySource.get(cell.source) ?? new Map()).set(cell.sink, cell));
  const groups = new Map<string, RowGroup>();
  for (const [source, bySink] of bySource) {
    const row = { source, cells: sinks.map((sink) => bySink.get(sink)) };
    const states = row.cells.map((cell) => cell && shownStateOf(cell)).join();
    const group = groups.get(states);
    if (group) group.push(row);
    else groups.set(states, [row]);
  }
  return { sinks, groups: [...groups.values()].sort((a, b) => worstRankOf(a) - worstRankOf(b)) };
}
