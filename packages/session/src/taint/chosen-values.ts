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

  some(test: (value: string) => boolean): boolean {
    return [...this.#chosen].some(test);
  }
}
