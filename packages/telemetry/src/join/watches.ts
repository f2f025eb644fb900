// When one tool was watching for each kind of event. A file shows that only for the kinds that it holds.
import type { Span } from "./clock.ts";

export type Hook = "exec" | "file" | "network";

export interface Watch extends Span {
  hooks: Set<Hook>;
  /** The file begins with the tool's own start, so it continues no other. */
  isFresh?: boolean;
}

/** When a log is rotated, a quiet machine leaves a moment with no event between the two files. */
const ROTATION_MS = 2000;

/** Joins the files of a rotated log, since a quiet one among them may lack a kind of event. */
export function seriesOf(files: Watch[]): Watch[] {
  const series: Watch[] = [];
  for (const file of files.toSorted((a, b) => a.from - b.from)) {
    const before = series.find(
      ({ to, hooks }) =>
        !file.isFresh && Math.abs(file.from - to) <= ROTATION_MS && [...file.hooks].some((hook) => hooks.has(hook)),
    );
    if (before)
      Object.assign(before, { to: Math.max(before.to, file.to), hooks: new Set([...before.hooks, ...file.hooks]) });
    else series.push({ ...file });
  }
  return series;
}

/** The unbroken stretch that holds this time, or else the next one. */
export function watchedAround(time: number, watches: Watch[]): Span {
  const [first, ...rest] = watches.filter(({ to }) => to + ROTATION_MS >= time).sort((a, b) => a.from - b.from);
  let whole = { from: first?.from ?? -Infinity, to: first?.to ?? -Infinity };
  for (const { from, to, isFresh } of rest) {
    if (from <= whole.to + (isFresh ? 0 : ROTATION_MS)) whole.to = Math.max(whole.to, to);
    else if (whole.to < time) whole = { from, to };
  }
  return whole;
}
