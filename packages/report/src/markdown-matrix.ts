import type { PathState, ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { codeCell } from "./escape.ts";

/** More do not fit across a step summary. */
const MOST_COLUMNS = 8;

export const STATE_CELLS: Record<PathState, string> = {
  open: "❌ **OPEN**",
  unknown: "⚠️ **unknown**",
  gated: "gated",
  blocked: "blocked",
  isolated: "isolated",
};

export function row(cells: (string | number)[]): string {
  return `| ${cells.join(" | ")} |\n`;
}

export function tableHead(cells: string[]): string {
  return `\n${row(cells)}${row(cells.map(() => "---"))}`;
}

/** Sources down and sinks across, a row at a time. Further sinks go on in another table. */
export function* matrixOf(paths: ScanPath[]): Generator<string> {
  const states = new Map<string, Map<string, PathState>>();
  for (const { source, sink, state } of paths) states.set(source, (states.get(source) ?? new Map()).set(sink, state));
  const sinks = [...new Set(paths.map(({ sink }) => sink))];
  const shown = (name: string): string => codeCell(clip(name, 80));
  for (let first = 0; first < sinks.length; first += MOST_COLUMNS) {
    const columns = sinks.slice(first, first + MOST_COLUMNS);
    yield tableHead(["Source", ...columns.map(shown)]);
    for (const [source, bySink] of states) {
      const cells = columns.map((sink) => bySink.get(sink)).map((state) => (state ? STATE_CELLS[state] : "not tried"));
      yield row([shown(source), ...cells]);
    }
  }
}
