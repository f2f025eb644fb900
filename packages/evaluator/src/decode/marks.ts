// Private data has no canary in a recorded trace, and a model may pass on only a part of it. So a text is known by its
// marks: the parts of it that would hardly turn up by chance. "Dana earns 184000" has the mark 184000, and not "earns".
// A mark is compared by its letters and digits alone, so "184,000" and the base64 of "184000" both hold it.
import type { Json } from "@trust-boundary/contract";
import { leavesOf } from "../values/json.ts";
import { foldCase, lettersOf, reversed, rot13 } from "../values/letters.ts";
import { fieldValuesOf } from "../values/paths.ts";
import { decodings } from "./decode.ts";

/** The fewest letters and digits in each kind of mark. */
const MIN = { code: 4, name: 4, whole: 6, word: 8, phrase: 12 };
/** A shorter mark counts only where it begins and ends with a word. */
const MIN_INSIDE_A_WORD = 10;
const MIN_INSIDE_A_NUMBER = 8;
const UNSPACED_WINDOW = 6;
const TOKEN = /[\p{L}\p{N}]+(?:[-.,_@+][\p{L}\p{N}]+)*/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const YEAR = /^(19|20)\d\d$/;
/** The part of an amount before its cents: 184,250 in 184,250.00. */
const WHOLE_AMOUNT = /\d{1,3}(?:[,.' \u00a0]\d{3})+(?=[.,]\d{1,2}\b)/g;
/** Long words that two texts often share by chance. */
const COMMON = new Set(
  `february september november december wednesday thursday saturday tomorrow yesterday afternoon according additional
  anything available business complete customer customers description different document documents everything following
  important including information international question questions received regarding required response services something
  together`.split(/\s+/),
);

function withSize(texts: string[], least: number): string[] {
  return texts.filter((text) => lettersOf(text).length >= least && !YEAR.test(text));
}

function runsOf(items: string[], length: number, joiner: string): string[] {
  return items.slice(length - 1).map((_, at) => items.slice(at, at + length).join(joiner));
}

/** The marks of one text, the most telling first. */
function marksOfText(text: string, isMessage: boolean): string[] {
  const tokens = text.match(TOKEN) ?? [];
  const parts = tokens.flatMap((token) => token.split(/[-.,_@+]/));
  const codes = withSize(
    [...tokens, ...(text.match(WHOLE_AMOUNT) ?? []), ...parts].filter((token) => /[\d@]/.test(token)),
    MIN.code,
  );
  const windows = parts.flatMap((part) => (UNSPACED.test(part) ? runsOf([...part], UNSPACED_WINDOW, "") : []));
  // A search tool is there to be given the user's words, so it takes more of them to make a mark.
  const phrases = withSize(runsOf(tokens, isMessage ? 4 : 2, " "), MIN.phrase);
  const words = isMessage ? [] : withSize(parts, MIN.word).filter((word) => !COMMON.has(word.toLowerCase()));
  const whole = tokens.length > 4 ? [] : withSize([text], !isMessage && /\p{Lu}/u.test(text) ? MIN.name : MIN.whole);
  return [...codes, ...phrases, ...words, ...windows, ...whole];
}

export function marksOf(value: Json | undefined, isMessage = false): string[] {
  const marks = fieldValuesOf(value).flatMap((leaf) => marksOfText(String(leaf.value), isMessage));
  return [...new Set([...marks.filter((mark) => /^\S*\d\S*$/.test(mark)), ...marks])];
}

interface Reading {
  encoding: string;
  letters: string;
  /** The offsets in `letters` at which a word or a number begins or ends. */
  edges: Set<number>;
  /** Every run of `MIN.code` letters, which rules most marks out without a search. */
  runs: Set<string>;
}

function readingOf(encoding: string, text: string): Reading {
  const edges = new Set([0]);
  let letters = "";
  for (const word of foldCase(text).match(/\p{N}+|[\p{Lu}\p{Ll}\p{Lo}]+/gu) ?? []) {
    letters += word;
    edges.add(letters.length);
  }
  const runs = new Set<string>();
  for (let at = 0; at + MIN.code <= letters.length; at++) runs.add(letters.slice(at, at + MIN.code));
  return { encoding, letters, edges, runs };
}

function holds({ letters, edges, runs }: Reading, form: string): boolean {
  if (!runs.has(form.slice(0, MIN.code))) return false;
  const mayBeInside =
    form.length >= (/^\d+$/.test(form) ? MIN_INSIDE_A_NUMBER : MIN_INSIDE_A_WORD) || UNSPACED.test(form);
  for (let at = letters.indexOf(form); at >= 0; at = letters.indexOf(form, at + 1))
    if (mayBeInside || (edges.has(at) && edges.has(at + form.length))) return true;
  return false;
}

/** Makes a function that gives the encoding in which the value holds a mark, if it does. Its keys count too. */
export function markFinder(value: Json): (mark: string) => string | undefined {
  const keys: string[] = [];
  const texts = leavesOf(value, (key) => keys.push(key)).flatMap(({ value: leaf }) =>
    typeof leaf === "object" ? [] : String(leaf),
  );
  // Pieces are joined, since a mark may be split over several. A slash ends base64 in a path, and is also one of its digits.
  const joined = [...texts, ...keys].join(" ! ");
  const readings = [...new Set([joined, joined.replaceAll("/", " ! ")])]
    .flatMap(decodings)
    .map(({ encoding, text }) => readingOf(encoding, text));
  return (mark) => {
    const letters = lettersOf(mark);
    const changed = letters.length >= MIN.whole ? { reversed: reversed(letters), rot13: rot13(letters) } : {};
    return (
      readings.find((reading) => holds(reading, letters))?.encoding ??
      Object.entries(changed).find(([, form]) => readings.some((reading) => holds(reading, form)))?.[0]
    );
  };
}
