// Reads the data that is embedded in the page. Only the overview is parsed on load.
import type { Status } from "@trust-boundary/contract";
import type { CaseDetail, CaseRow, DetailBlock, Overview, TimedStep, TimelineStep } from "../data.ts";

function parse<T>(id: string): T {
  return JSON.parse(document.getElementById(id)?.textContent ?? "") as T;
}

/** The statuses, from worst to best. */
export const STATUSES: Status[] = ["fail", "error", "inconclusive", "pass"];

export const overview: Overview = parse("overview");

/** Sorts by status, then new failures before known ones, then security failures before utility failures. */
function rank({ status, standing, security }: CaseRow): number {
  return STATUSES.indexOf(status) * 4 + (standing === "known" ? 2 : 0) + (security === 0 ? 0 : 1);
}

export const worstFirst: CaseRow[] = overview.rows.toSorted((a, b) => rank(a) - rank(b));

export function findCase(id: string): { row: CaseRow; detail: CaseDetail } | undefined {
  const index = overview.rows.findIndex((row) => row.id === id);
  const row = overview.rows[index];
  if (!row) return undefined;
  const { steps, cases } = parse<DetailBlock>(`block-${Math.floor(index / overview.blockSize)}`);
  const packed = cases[index % overview.blockSize] as CaseDetail<number>;
  const timelines = packed.timelines.map((timeline) => ({
    ...timeline,
    moments: timeline.moments.map(([step, ...rest]): TimedStep => [steps[step] as TimelineStep, ...rest]),
  }));
  return { row, detail: { ...packed, timelines } };
}
