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

/** Moves each of the `wanted` forms that the reading holds into `found`, with the reading's encoding. */
function takeForms({ encoding, letters, edges }: Reading, wanted: Set<string>, found: Map<string, string>): void {
  const lengthsBySlot = new Map<number, Set<number>>();
  for (const form of wanted) {
    if (form.length > letters.length) continue;
    const slot = slotAt(form, 0);
    lengthsBySlot.set(slot, (lengthsBySlot.get(slot) ?? new Set()).add(form.length));
  }
  for (let at = 0; at + MIN_LETTERS.code <= letters.length && wanted.size > 0; at++) {
    const lengths = lengthsBySlot.get(slotAt(letters, at));
    if (lengths === undefined) continue;
    for (const length of lengths) {
      const form = letters.slice(at, at + length);
      if (!wanted.has(form) || !((edges[at] && edges[at + form.length]) || mayBeInside(form))) continue;
      wanted.delete(form);
      found.set(form, encoding);
    }
  }
}

/** For each mark, the encoding in which the value holds it, if it does. The value's keys count too. */
export function findMarks(value: Json, marks: string[]): (string | undefined)[] {
  const forms = marks.map(lettersOf);
  const found = new Map<string, string>();
  const read: Reading[] = [];
  const wanted = new Set(forms.filter(({ length }) => length >= MIN_LETTERS.code));
  for (const reading of wanted.size > 0 ? readingsOf(value) : []) {
    takeForms(reading, wanted, found);
    if (wanted.size === 0) break;
    read.push(reading);
  }
  const missing = [...wanted].filter(({ length }) => length >= MIN_LETTERS.whole);
  for (const [name, change] of Object.entries({ reversed, rot13 })) {
    const originals = new Map(missing.filter((form) => !found.has(form)).map((form) => [change(form), form]));
    const [changed, foundChanged] = [new Set(originals.keys()), new Map<string, string>()];
    for (const reading of read) takeForms(reading, changed, foundChanged);
    for (const [form, original] of originals) if (foundChanged.has(form)) found.set(original, name);
  }
  return forms.map((form) => found.get(form));
}
