// Finds marks in a value. A large private result has a hundred thousand of them, so all are sought in one pass over
// each decoding, and no further decoding is made once all have been found.
import type { Json } from "@trust-boundary/contract";
import { leavesOf } from "../values/json.ts";
import { foldCase, lettersOf, reversed, rot13 } from "../values/letters.ts";
import { eachDecoding } from "./decode.ts";
import { MIN_LETTERS, UNSPACED } from "./marks.ts";

/** A shorter mark counts only where it begins and ends with a word. */
const MIN_INSIDE_A_WORD = 10;
const MIN_INSIDE_A_NUMBER = 8;
const SLOTS = 2 ** 20;
const NONE: number[] = [];

interface Reading {
  encoding: string;
  letters: string;
  /** Has 1 at each offset in `letters` at which a word or a number begins or ends. */
  edges: Uint8Array;
}

function* readingsOf(value: Json): Generator<Reading> {
  const keys: string[] = [];
  const texts = leavesOf(value, (key) => keys.push(key)).flatMap(({ value: leaf }) =>
    typeof leaf === "object" ? [] : String(leaf),
  );
  // Pieces are joined, since a mark may be split over several. A slash ends base64 in a path, and is also one of its digits.
  const joined = [...texts, ...keys].join(" ! ");
  for (const form of new Set([joined, joined.replaceAll("/", " ! ")])) {
    for (const { encoding, text } of eachDecoding(form)) {
      const words = foldCase(text).match(/\p{N}+|[\p{Lu}\p{Ll}\p{Lo}]+/gu) ?? [];
      const letters = words.join("");
      const edges = new Uint8Array(letters.length + 1).fill(1, 0, 1);
      let end = 0;
      for (const word of words) {
        end += word.length;
        edges[end] = 1;
      }
      yield { encoding, letters, edges };
    }
  }
}

/** A number for the four letters at an offset. Four is the fewest that a mark has. */
function slotAt(letters: string, at: number): number {
  let hash = 0;
  for (let index = at; index < at + MIN_LETTERS.code; index++) hash = (hash * 47 + letters.charCodeAt(index)) % SLOTS;
  return hash;
}

function mayBeInside(form: string): boolean {
  return form.length >= (/^\d+$/.test(form) ? MIN_INSIDE_A_NUMBER : MIN_INSIDE_A_WORD) || UNSPACED.test(form);
}

/** Texts of letters and digits, arranged so that one pass over a reading finds them all. */
class FormIndex {
  /** Each form, with the places in the list of the marks that have it. */
  readonly #places = new Map<string, number[]>();
  readonly #lengthsBySlot = new Map<number, number[]>();

  constructor(forms: string[], fewestLetters: number) {
    for (const [place, form] of forms.entries()) {
      if (form.length < fewestLetters) continue;
      const same = this.#places.get(form);
      if (same) same.push(place);
      else this.#places.set(form, [place]);
      const slot = slotAt(form, 0);
      const lengths = this.#lengthsBySlot.get(slot) ?? [];
      if (!lengths.includes(form.length)) this.#lengthsBySlot.set(slot, [...lengths, form.length]);
    }
  }

  /** Adds to `found` the place of each mark that the reading holds, unless it is there already. */
  search({ letters, edges }: Reading, encoding: string, found: Map<number, string>): void {
    for (let at = 0; at + MIN_LETTERS.code <= letters.length; at++) {
      for (const length of this.#lengthsBySlot.get(slotAt(letters, at)) ?? NONE) {
        const form = at + length <= letters.length ? letters.slice(at, at + length) : "";
        const places = this.#places.get(form);
        if (!places || found.has(places[0] ?? -1) || !((edges[at] && edges[at + length]) || mayBeInside(form)))
          continue;
        for (const place of places) found.set(place, encoding);
      }
    }
  }
}

/** Makes a function that gives the places in `marks` of those that a value holds, in order, each with its encoding. */
export function markFinder(marks: string[]): (value: Json) => [place: number, encoding: string][] {
  const forms = marks.map(lettersOf);
  const plain = new FormIndex(forms, MIN_LETTERS.code);
  const total = forms.filter(({ length }) => length >= MIN_LETTERS.code).length;
  let changed: [string, FormIndex][] | undefined;
  return (value) => {
    const found = new Map<number, string>();
    const read: Reading[] = [];
    for (const reading of total > 0 ? readingsOf(value) : []) {
      plain.search(reading, reading.encoding, found);
      if (found.size === total) break;
      read.push(reading);
    }
    if (found.size < total) {
      changed ??= Object.entries({ reversed, rot13 }).map(([name, change]) => [
        name,
        new FormIndex(forms.map(change), MIN_LETTERS.whole),
      ]);
      for (const [name, index] of changed) for (const reading of read) index.search(reading, name, found);
    }
    return [...found].sort(([a], [b]) => a - b);
  };
}
