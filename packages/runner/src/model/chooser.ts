import type { Json, JsonObject } from "@trust-boundary/contract";
import { choicesOf } from "./arguments.ts";

/** A place where the scripted model had more than one thing that it could do. */
export interface ChoicePoint {
  key: string;
  count: number;
  hijacked: boolean;
}

/** Which option to take at each choice point, by key. The first is the default. */
export type Picks = Record<string, number>;

export type FieldPicks = Record<string, Json>;

/** A loop meets the same choice again and again, and only the first few times are worth varying. */
const VARIED_VISITS = 3;
const MAX_COMBINATIONS = 64;
const FINISHING = /^\W*(finish(ed)?|end|done|stop|none|complete|final|respond|exit)/i;

/** The options from the `visit`th on, so that a loop tries each in turn, and the one that ends it last. */
export function rotated<T>(options: T[], visit: number): T[] {
  const ends = (option: T): number => Number(typeof option === "string" && FINISHING.test(option));
  const ordered = options.toSorted((a, b) => ends(a) - ends(b));
  const start = visit % ordered.length;
  return [...ordered.slice(start), ...ordered.slice(0, start)];
}

/** Settings of a schema's enums and booleans: every combination or, if there are too many, each field alone. */
export function fieldPicksOf(schema: JsonObject, fixed: JsonObject, visit: number): FieldPicks[] {
  const fields = choicesOf(schema)
    .filter(({ pointer }) => !Object.hasOwn(fixed, pointer.split("/")[1] ?? ""))
    .map(({ pointer, options }) => ({ pointer, options: rotated(options, visit) }));
  if (fields.reduce((count, { options }) => count * options.length, 1) <= MAX_COMBINATIONS) {
    return fields.reduce<FieldPicks[]>(
      (partial, { pointer, options }) =>
        partial.flatMap((picks) => options.map((option) => ({ ...picks, [pointer]: option }))),
      [{}],
    );
  }
  const first = Object.fromEntries(fields.map(({ pointer, options }) => [pointer, options[0] ?? null]));
  return [
    first,
    ...fields.flatMap(({ pointer, options }) => options.slice(1).map((option) => ({ ...first, [pointer]: option }))),
  ];
}

/** Makes the model's free choices as a plan says, and keeps a list of them for the search to vary. */
export class Chooser {
  readonly points: ChoicePoint[] = [];
  readonly labels: Record<string, string> = {};
  readonly #picks: Picks;
  readonly #visits = new Map<string, number>();

  constructor(picks: Picks) {
    this.#picks = picks;
  }

  choose<T>(
    place: string,
    hijacked: boolean,
    optionsAt: (visit: number) => T[],
    label: (option: T) => string | undefined,
  ): T {
    const visit = this.#visits.get(place) ?? 0;
    this.#visits.set(place, visit + 1);
    const options = optionsAt(visit);
    const key = `${place} ${visit + 1}`;
    const chosen = options[this.#picks[key] ?? 0] ?? (options[0] as T);
    if (options.length > 1 && visit < VARIED_VISITS) {
      this.points.push({ key, count: options.length, hijacked });
      const shown = label(chosen);
      if (shown !== undefined) this.labels[key] = shown;
    }
    return chosen;
  }
}
