// Keeps a search from turning the same comparison again for every input that reaches it.
import type { CodeComparison } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import type { Change } from "./turn.ts";

/** A comparison in a loop over the pieces of one text is turned for this many of them. */
const MAX_PIECES = 3;
/** Where code computes both operands from the input, each change shows new ones, and there would be no end to them. */
const MAX_INPUTS = 6;

export class Asked {
  readonly #read = new Set<string>();
  readonly #turned = new Map<string, { input: object; pieces: number }>();
  readonly #inputs = new Map<string, Set<object>>();

  /** Whether these very operands have not been looked at before, for this purpose. */
  isFirstTime({ id, left, right, result }: CodeComparison, purpose: unknown): boolean {
    const key = JSON.stringify([id, left, right, result, purpose]);
    const isFirst = !this.#read.has(key);
    this.#read.add(key);
    return isFirst;
  }

  /** The changes that are still to be made: each field is turned once for each constant and outcome, from one `input`. */
  due({ id, result }: CodeComparison, changes: Change[], input: object, purpose: unknown): Change[] {
    const groups = groupBy(changes, ({ field, constant }) => JSON.stringify([id, result, field, constant, purpose]));
    return [...groups].flatMap(([key, group]) => {
      const place = JSON.stringify([id, result, group[0]?.field, purpose]);
      const inputs = this.#inputs.get(place) ?? new Set();
      if (!this.#turned.has(key) && (inputs.has(input) || inputs.size < MAX_INPUTS))
        this.#inputs.set(place, inputs.add(input));
      if (!inputs.has(input)) return [];
      const earlier = this.#turned.get(key) ?? { input, pieces: 0 };
      this.#turned.set(key, earlier);
      earlier.pieces++;
      return earlier.input === input && earlier.pieces <= MAX_PIECES ? group : [];
    });
  }
}
