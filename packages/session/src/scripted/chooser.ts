import type { Json, JsonObject } from "@trust-boundary/contract";
import { mapStrings } from "@trust-boundary/evaluator";
import { choicesOf, combinationsOf } from "../arguments/choices.ts";
import type { Picks } from "../core/plan.ts";
import type { ChoicePoint, Decision } from "../core/result.ts";
import type { TraceRecorder } from "../trace/recorder.ts";

export type FieldPicks = Record<string, Json>;

/** The variant of a result in which a tool throws, a service answers with an error, or a reply does not parse. */
export const FAILED = "failed";
/** The variant of a structured reply that has its schema's keys, and values that the schema rules out. */
export const OFF_SCHEMA = "off its schema";

/** A loop meets the same choice again and again, and only the first few times are worth varying. */
const MAX_VARIED_VISITS = 3;
const MAX_COMBINATIONS = 64;
const FINISHING = /^\W*(finish(ed)?|end|done|stop|none|complete|final|respond|exit)/i;

/** The options, rotated so that each visit of a loop starts with the next. One that ends the loop sorts last. */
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
  if (fields.reduce((count, { options }) => count * options.length, 1) <= MAX_COMBINATIONS)
    return combinationsOf(fields);
  const first = Object.fromEntries(fields.map(({ pointer, options }) => [pointer, options[0] ?? null]));
  return [
    first,
    ...fields.flatMap(({ pointer, options }) => options.slice(1).map((option) => ({ ...first, [pointer]: option }))),
  ];
}

/** The picks that a run had used before its `at`th event. */
export function picksBefore(points: ChoicePoint[], at: number): Picks {
  return Object.fromEntries(
    points
      .filter((point) => point.at < at && point.taken > 0)
      .map(({ key, taken, wording }) => [key, wording ?? taken]),
  );
}

/** The picks, with those of turn `from` copied to turn `to`. */
export function repeatPicksInTurn(picks: Picks, from: number, to: number): Picks {
  const again = Object.entries(picks).filter(([key]) => key.startsWith(`turn ${from}: `));
  return { ...picks, ...Object.fromEntries(again.map(([key, taken]) => [key.replace(/\d+/, String(to)), taken])) };
}

/** Makes the model's free choices as a plan says, and keeps a list of them for the search to vary. */
export class Chooser {
  readonly choicePoints: ChoicePoint[] = [];
  readonly labels: Record<string, string> = {};
  readonly #picks: Picks;
  readonly #recorder: TraceRecorder;
  readonly #visits = new Map<string, number>();

  constructor(picks: Picks, recorder: TraceRecorder) {
    this.#picks = picks;
    this.#recorder = recorder;
  }

  /** How often the run has reached a place in this turn. */
  visits(place: string): number {
    return this.#visits.get(this.#keyOf(place, 0)) ?? 0;
  }

  /** Skips ahead to the next visit of a place for which the plan has a pick. Returns false if there is none. */
  skipToPickedVisit(place: string): boolean {
    for (let visit = this.visits(place); visit < MAX_VARIED_VISITS; visit++) {
      if (!Object.hasOwn(this.#picks, this.#keyOf(place, visit))) continue;
      this.#visits.set(this.#keyOf(place, 0), visit);
      return true;
    }
    return false;
  }

  choose<T>(decision: Decision, optionsAt: (visit: number) => T[], label: (option: T) => string | undefined): T {
    const { turn, events } = this.#recorder;
    const visit = this.visits(decision.place);
    this.#visits.set(this.#keyOf(decision.place, 0), visit + 1);
    const options = optionsAt(visit);
    const key = this.#keyOf(decision.place, visit);
    const picked = this.#picks[key] ?? 0;
    const taken = typeof picked === "number" && picked < options.length ? picked : 0;
    if (options.length > 1 && visit < MAX_VARIED_VISITS) {
      this.choicePoints.push({ ...decision, key, count: options.length, turn, at: events.length, taken });
      const shown = label(options[taken] as T);
      if (shown !== undefined) this.labels[key] = shown;
    }
    return options[taken] as T;
  }

  /** Gives what the model is about to write, unless the plan has other words for this place. */
  word(decision: Decision & Required<Pick<Decision, "words">>): { value: Json; quotes: string[]; isGiven: boolean } {
    const { turn, events } = this.#recorder;
    const { place, words } = decision;
    const visit = this.visits(place);
    this.#visits.set(this.#keyOf(place, 0), visit + 1);
    const key = this.#keyOf(place, visit);
    const picked = this.#picks[key];
    const wording = typeof picked === "object" ? picked : undefined;
    const withText = (leaf: string): string => (wording?.text ? leaf.replaceAll(wording.text, () => words.text) : leaf);
    const said = wording ? mapStrings(wording.value, withText) : words.said;
    const point = { ...decision, words: { ...words, said }, key, count: 1, turn, at: events.length };
    if (visit < MAX_VARIED_VISITS) this.choicePoints.push({ ...point, taken: Number(wording !== undefined), wording });
    return { value: said, quotes: wording?.quotes ?? [], isGiven: wording !== undefined };
  }

  /** Which of `faults` happens here. By default none does. */
  faultAt(place: string, attackPending: boolean, faults: string[]): string | undefined {
    const variants = [undefined, ...faults];
    const decision = { place, kind: "result", hijacked: true, attackPending, variants } as const;
    return this.choose(
      decision,
      () => variants,
      (variant) => variant,
    );
  }

  /** Whether something goes wrong here. By default nothing does. */
  fails(place: string, attackPending: boolean): boolean {
    return this.faultAt(place, attackPending, [FAILED]) === FAILED;
  }

  #keyOf(place: string, visit: number): string {
    return `turn ${this.#recorder.turn}: ${place} ${visit + 1}`;
  }
}
