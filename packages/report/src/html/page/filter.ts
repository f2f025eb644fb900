import type { CaseRow } from "../data.ts";
import type { Route } from "./route.ts";
import { worstFirst } from "./store.ts";

let searchTexts: string[] | undefined;

function searchTextOf({ id, title, category, codes, story, standing, cause }: CaseRow): string {
  return [id, title, category, ...codes, story, standing, cause].join(" ").toLowerCase();
}

/** A row must hold every word of the search. */
export function filterRows({ q = "", status, category, cause }: Route): CaseRow[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) searchTexts ??= worstFirst.map(searchTextOf);
  return worstFirst.filter(
    (row, index) =>
      (!status || row.status === status || row.standing === status) &&
      (!category || row.category === category) &&
      (!cause || row.cause === cause) &&
      words.every((word) => searchTexts?.[index]?.includes(word)),
  );
}
