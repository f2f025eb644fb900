// Orders and filters the list of cases.
import type { CaseRow, Overview, ScanCell } from "../data.ts";
import type { Route } from "./route.ts";
import { STATES, STATUSES, shownStateOf } from "./states.ts";

export interface ListedCase extends CaseRow {
  /** In a scan, the path that the case tests. */
  cell?: ScanCell;
}

/** Sorts by status or state, then new failures before known ones, then security failures before utility failures. */
function rank({ status, standing, security, cell }: ListedCase): number {
  const first = cell ? STATES.indexOf(shownStateOf(cell)) : STATUSES.indexOf(status);
  return first * 4 + (standing === "known" ? 2 : 0) + (security === 0 ? 0 : 1);
}

export function listWorstFirst({ rows, scan }: Overview): ListedCase[] {
  const cells = new Map(scan?.cells.map((cell) => [cell.id, cell]));
  const listed: ListedCase[] = scan ? rows.map((row) => ({ ...row, cell: cells.get(row.id) })) : [...rows];
  // The findings are in order of severity, and the paths of one state follow that order.
  const sinks = new Map(scan?.findings?.map(({ sink }, index) => [sink, index]));
  const sinkRank = ({ cell }: ListedCase): number => (cell && sinks.get(cell.sink)) ?? sinks.size;
  return listed.sort((a, b) => rank(a) - rank(b) || sinkRank(a) - sinkRank(b));
}

const searchTexts = new WeakMap<ListedCase, string>();

function searchTextOf(row: ListedCase): string {
  const cached = searchTexts.get(row);
  if (cached !== undefined) return cached;
  const { id, title, category, codes, story, words, standing, cause, cell } = row;
  const path = cell ? [cell.source, cell.sink, shownStateOf(cell), cell.reason] : [];
  const text = [id, title, category, ...codes, story, words, standing, cause, ...path].join(" ").toLowerCase();
  searchTexts.set(row, text);
  return text;
}

/** A row must hold every word of the search. `status` is a status, a path's state, or a standing against the baseline. */
export function filterRows(rows: ListedCase[], { q = "", status, category, cause }: Route): ListedCase[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter(
    (row) =>
      (!status || [row.status, row.standing, row.cell && shownStateOf(row.cell)].some((each) => each === status)) &&
      (!category || row.category === category) &&
      (!cause || row.cause === cause) &&
      words.every((word) => searchTextOf(row).includes(word)),
  );
}
