// A saved answer of an API may be one page of several. A query's spans come in an order of its own, so any trace on
// such a page may go on in another, and leave no sign of it.
import type { Json } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import { field, textIn } from "./values.ts";

export interface Page {
  /** Pages of one query agree in this. */
  query: string;
  place: { hasNext: boolean } | { number: number; count: number };
  traceIds: Set<string>;
}

const INCOMPLETE =
  "It is on a page of an answer whose other pages were not all given. Give them, or join their spans in one list.";

/** Undefined if the record is not a page of spans. */
export function pageOf(record: unknown, traceIds: Set<string>): Page | undefined {
  if (Array.isArray(field(record, "runs", "items"))) {
    const next = textIn(field(record, "cursors"), "next") ?? textIn(record, "next_cursor");
    return { query: "langsmith", place: { hasNext: next !== undefined }, traceIds };
  }
  const [rows, meta] = [field(record, "data"), field(record, "meta")];
  // A page of whole traces splits none of them.
  const isObservation = (row: Json): boolean => textIn(row, "startTime", "start_time") !== undefined;
  if (!Array.isArray(rows) || (rows.length > 0 && !rows.some(isObservation))) return undefined;
  const [number, count] = [field(meta, "page"), field(meta, "totalPages", "total_pages")];
  return typeof number === "number" && typeof count === "number"
    ? { query: `langfuse in ${count} pages`, place: { number, count }, traceIds }
    : { query: "langfuse", place: { hasNext: textIn(meta, "cursor") !== undefined }, traceIds };
}

export function hasNext({ place }: Page): boolean {
  return "hasNext" in place && place.hasNext;
}

/** A cursor does not say which page it leads to, so pages with cursors are taken as whole once a last one is there. */
function areWhole(pages: Page[]): boolean {
  const numbered = pages.flatMap(({ place }) => ("number" in place ? [place] : []));
  if (numbered[0] === undefined) return !pages.every(hasNext);
  const { count } = numbered[0];
  return new Set(numbered.map(({ number }) => number).filter((number) => number >= 1 && number <= count)).size >= count;
}

/** Where no page mixes traces, each trace may have had a query of its own, so another's last page proves nothing. */
function queriesAmong(pages: Page[]): Page[][] {
  if (pages.some(({ traceIds }) => traceIds.size > 1)) return [pages];
  const empty = pages.filter(({ traceIds }) => traceIds.size === 0);
  return [...groupBy(pages, ({ traceIds }) => [...traceIds][0]).values()].map((own) => [...own, ...empty]);
}

/** Gives the reason for each trace that may have spans on a page that was not given. */
export function unfinishedTraces(pages: Page[]): Map<string, string> {
  const queries = [...groupBy(pages, ({ query }) => query).values()].flatMap(queriesAmong);
  const unfinished = queries.filter((query) => !areWhole(query)).flat();
  return new Map(unfinished.flatMap(({ traceIds }) => [...traceIds].map((id) => [id, INCOMPLETE])));
}
