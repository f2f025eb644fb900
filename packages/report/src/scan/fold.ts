import type { ScanPath } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";

export type CellState = ScanPath["state"] | "accepted";

export interface Matrix {
  sinks: string[];
  /** Sources whose paths are in the same states share a row. */
  rows: { sources: string[]; states: (CellState | undefined)[] }[];
}

export function cellStateOf({ state, accepted }: ScanPath): CellState {
  return accepted ? "accepted" : state;
}

export function foldedMatrix(paths: ScanPath[]): Matrix {
  const sinks = [...new Set(paths.map(({ sink }) => sink))];
  const rows = [...groupBy(paths, ({ source }) => source)].map(([source, own]) => {
    const states = new Map(own.map((path) => [path.sink, cellStateOf(path)]));
    return { source, states: sinks.map((sink) => states.get(sink)) };
  });
  const groups = [...groupBy(rows, ({ states }) => states.join()).values()];
  return {
    sinks,
    rows: groups.map((same) => ({ sources: same.map(({ source }) => source), states: same[0]?.states ?? [] })),
  };
}
