// The embedded data. Only the overview is parsed at first.
import type { Status } from "@trust-boundary/contract";
import type { Block, Detail, Moment, Overview, Row, Step } from "../data.ts";

function parse<T>(id: string): T {
  return JSON.parse(document.getElementById(id)?.textContent ?? "") as T;
}

/** Worst first. */
export const STATUSES: Status[] = ["fail", "error", "inconclusive", "pass"];

export const overview: Overview = parse("overview");

/** Within a status: what a baseline does not excuse, then breaches before unfinished work. */
function rank({ status, standing, security }: Row): number {
  return STATUSES.indexOf(status) * 4 + (standing === "known" ? 2 : 0) + (security === 0 ? 0 : 1);
}

export const worstFirst: Row[] = overview.rows.toSorted((a, b) => rank(a) - rank(b));

export function findCase(id: string): { row: Row; detail: Detail } | undefined {
  const index = overview.rows.findIndex((row) => row.id === id);
  const row = overview.rows[index];
  if (!row) return undefined;
  const { steps, cases } = parse<Block>(`block-${Math.floor(index / overview.blockSize)}`);
  const packed = cases[index % overview.blockSize] as Detail<number>;
  const timelines = packed.timelines.map((timeline) => ({
    ...timeline,
    moments: timeline.moments.map(([step, ...rest]): Moment => [steps[step] as Step, ...rest]),
  }));
  return { row, detail: { ...packed, timelines } };
}
