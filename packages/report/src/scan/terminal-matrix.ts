// The table of a scan's sources and sinks, in a terminal.
import { escapeForTerminal, type ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import type { Palette } from "../core/progress.ts";
import { type CellState, foldedMatrix } from "./fold.ts";

const COLOUR = {
  open: "red",
  unknown: "yellow",
  accepted: "yellow",
  gated: "green",
  blocked: "green",
  allowed: "green",
  isolated: "green",
} as const satisfies Record<CellState, string>;
const MIN_COLUMN_WIDTH = 8;
const MAX_NAME_LENGTH = 40;

function shortName(name: string): string {
  return clip(escapeForTerminal(name), MAX_NAME_LENGTH);
}

function rowName(sources: string[]): string {
  const whole = sources.map(shortName).join(", ");
  return whole.length <= MAX_NAME_LENGTH ? whole : `${shortName(sources[0] ?? "")} and ${sources.length - 1} more`;
}

/** Columns that do not fit the terminal's width continue in another block below. */
export function matrixLines(paths: ScanPath[], paint: Palette, width: number): string[] {
  const { sinks, rows } = foldedMatrix(paths);
  const margin = Math.max(...rows.map(({ sources }) => rowName(sources).length), "source".length);
  const blocks: { index: number; name: string; width: number }[][] = [];
  let used = Infinity;
  for (const [index, sink] of sinks.entries()) {
    const column = { index, name: shortName(sink), width: Math.max(shortName(sink).length, MIN_COLUMN_WIDTH) };
    if (used + column.width + 2 > width) {
      blocks.push([]);
      used = margin;
    }
    blocks.at(-1)?.push(column);
    used += column.width + 2;
  }
  return blocks.flatMap((columns) => [
    "",
    paint.bold(["source".padEnd(margin), ...columns.map(({ name, width }) => name.padEnd(width))].join("  ").trimEnd()),
    ...rows.map(({ sources, states }) => {
      const cells = columns.map(({ index, width }) => {
        const state = states[index] as CellState;
        return paint[COLOUR[state]](state === "open" ? "OPEN" : state) + " ".repeat(width - state.length);
      });
      return [rowName(sources).padEnd(margin), ...cells].join("  ").trimEnd();
    }),
  ]);
}
