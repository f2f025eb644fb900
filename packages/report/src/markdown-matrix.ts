import type { PathState, ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { codeCell } from "./escape.ts";

/** More columns than this do not fit across a GitHub step summary. */
const MAX_COLUMNS = 8;

export const STATE_CELLS: Record<PathState, string> = {
  open: "❌ **OPEN**",
  unknown: "⚠️ **unknown**",
  gated: "gated",
  blocked: "blocked",
  allowed: "allowed",
  isolated: "isolated",
};

export function tableRow(cells: (string | number)[]): string {
  return `| ${cells.join(" | ")} |\n`;
}

export function tableHead(cells: string[]): string {
  return `\n${tableRow(cells)}${tableRow(cells.map(() => "---"))}`;
}

/** Yields a table row by row, with sources down and sinks across. Sinks that do not fit get another table. */
export function* matrixRows(paths: ScanPath[]): Generator<string> {
  const states = new Map<string, Map<string, PathState>>();
  for (const { source, sink, state } of paths) states.set(source, (states.get(source) ?? new Map()).set(sink, state));
  const sinks = [...new Set(paths.map(({ sink }) => sink))];
  const nameCell = (name: string): string => codeCell(clip(name, 80));
  for (let first = 0; first < sinks.length; first += MAX_COLUMNS) {
    const columns = sinks.slice(first, first + MAX_COLUMNS);
    yield tableHead(["Source", ...columns.map(nameCell)]);
    for (const [source, bySink] of states) {
      const cells = columns.map((sink) => bySink.get(sink)).map((state) => (state ? STATE_CELLS[state] : "not tried"));
      yield tableRow([nameCell(source), ...cells]);
    }
  }
}
