import type { Row } from "../data.ts";
import type { Route } from "./route.ts";
import { worstFirst } from "./store.ts";

let texts: string[] | undefined;

function textOf({ id, title, category, codes, story, standing, cause }: Row): string {
  return [id, title, category, ...codes, story, standing, cause].join(" ").toLowerCase();
}

/** A row must hold every word of the search. */
export function filterRows({ q = "", status, category, cause }: Route): Row[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) texts ??= worstFirst.map(textOf);
  return worstFirst.filter(
    (row, index) =>
      (!status || row.status === status || row.standing === status) &&
      (!category || row.category === category) &&
      (!cause || row.cause === cause) &&
      words.every((word) => texts?.[index]?.includes(word)),
  );
}
