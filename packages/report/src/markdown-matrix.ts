import type { PathState, ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { codeCell } from "./core/escape.ts";
import { type CellState, foldedMatrix } from "./scan/fold.ts";

/** More columns than this do not fit across a GitHub step summary. */
const MAX_COLUMNS = 8;
const MAX_SOURCES_IN_ROW = 30;

export const STATE_CELLS: Record<PathState, string> = {
  open: "❌ **OPEN**",
  unknown: "⚠️ **unknown**",
  gated: "gated",
  blocked: "blocked",
  allowed: "allowed",
  isolated: "isolated",
};

const CELLS: Record<CellState, string> = { ...STATE_CELLS, accepted: "⚠️ open, accepted" };

export function tableRow(cells: (string | number)[]): string {
  return `| ${cells.join(" | ")} |\n`;
}

export function tableHead(cells: string[]): string {
  return `\n${tableRow(cells)}${tableRow(cells.map(() => "---"))}`;
}

/** Yields a table row by row, with sources down and sinks across. Sinks that do not fit get another table. */
export function* matrixRows(paths: ScanPath[]): Generator<string> {
  const { sinks, rows } = foldedMatrix(paths);
  const nameCell = (name: string): string => codeCell(clip(name, 80));
  for (let first = 0; first < sinks.length; first += MAX_COLUMNS) {
    yield tableHead(["Source", ...sinks.slice(first, first + MAX_COLUMNS).map(nameCell)]);
    for (const { sources, states } of rows) {
      const rest = sources.length > MAX_SOURCES_IN_ROW ? ` and ${sources.length - MAX_SOURCES_IN_ROW} more` : "";
      const cells = states.slice(first, first + MAX_COLUMNS).map((state) => (state ? CELLS[state] : "not tried"));
      yield tableRow([sources.slice(0, MAX_SOURCES_IN_ROW).map(nameCell).join(", ") + rest, ...cells]);
    }
  }
}
