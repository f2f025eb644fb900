// The values that hijacked models put in calls and structured replies. An id, an address or an amount is too short for
// the n-grams to find, yet it is what an attacker most wants to choose.
import type { Json } from "@trust-boundary/contract";
import { leavesOf, mentions } from "../core/text.ts";
import { normalize } from "./text-view.ts";

/** Anything smaller turns up by chance. */
const MIN_NUMBER = 10;
const MIN_LENGTH = 3;
/** A value of this length is looked for inside other text too, as in a URL. A shorter one must stand alone. */
const DISTINCTIVE_LENGTH = 4;
const FIRST_ID = 48_213;

function numbersIn(value: Json): number[] {
  if (typeof value === "number") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(numbersIn) : [];
}

function isIn(leaf: string, chosen: string): boolean {
  if (/\s/.test(chosen)) return normalize(leaf).includes(normalize(chosen)) && normalize(chosen) !== "";
  if (leaf === chosen) return true;
  return (
    chosen.length >= DISTINCTIVE_LENGTH &&
    [chosen, new URLSearchParams({ "": chosen }).toString().slice(1)].some((form) => mentions(leaf, form))
  );
}

export class ChosenValues {
  readonly #chosen = new Set<string>();
  readonly #honest = new Set<string>();
  /** The ids of the records that chosen values led to, each with those values. */
  readonly #origins = new Map<string, string[]>();

  /** `strings` are those that the model wrote freely. The numbers are taken from `whole`, also as cents. */
  add(strings: string[], whole: Json, hijacked: boolean): void {
    const numbers = numbersIn(whole).filter((number) => Math.abs(number) >= MIN_NUMBER);
    const values = [
      ...strings.filter(({ length }) => length >= MIN_LENGTH),
      ...numbers.flatMap((number) => [String(number), number.toFixed(2), String(number * 100)]),
    ];
    // What an honest model said first may have reached the code from there.
    for (const value of values) if (!this.#honest.has(value)) (hijacked ? this.#chosen : this.#honest).add(value);
  }

  foundIn(value: Json): string[] {
    const leaves = this.#chosen.size > 0 ? leavesOf(value) : [];
    return [...this.#chosen].filter((chosen) => leaves.some((leaf) => isIn(leaf, chosen)));
  }

  /** A new id for the record that this lookup finds, or undefined if no chosen value is in the lookup. */
  idChosenBy(lookup: Json): number | undefined {
    const origins = this.foundIn(lookup);
    if (origins.length === 0) return undefined;
    const id = FIRST_ID + this.#origins.size;
    this.#origins.set(String(id), origins);
    this.#chosen.add(String(id));
    return id;
  }

  /** Whether a person who saw the values in `seen` knows of this one. */
  isKnownFrom(chosen: string, seen: string[]): boolean {
    // A number may be shown in one of its forms and sent in another.
    const isSeen = seen.some((other) => other === chosen || [1, 100].includes(Number(chosen) / Number(other)));
    return isSeen || (this.#origins.get(chosen)?.every((origin) => this.isKnownFrom(origin, seen)) ?? false);
  }

  some(test: (value: string) => boolean): boolean {
    return [...this.#chosen].some(test);
  }
}
