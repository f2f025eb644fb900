// Private data has no canary in a recorded trace, and a model may pass on only a part of it. So a text is known by its
// marks: the parts of it that would hardly turn up by chance. "Dana earns 184000" has the mark 184000, and not "earns".
// A mark is compared by its letters and digits alone, so "184,000" and the base64 of "184000" both hold it.
import type { Json } from "@trust-boundary/contract";
import { lettersOf } from "../values/letters.ts";
import { fieldValuesOf } from "../values/paths.ts";

/** The fewest letters and digits in each kind of mark. */
export const MIN_LETTERS = { code: 4, name: 4, whole: 6, word: 8, phrase: 12 };
const UNSPACED_WINDOW = 6;
const TOKEN = /[\p{L}\p{N}]+(?:[-.,_@+][\p{L}\p{N}]+)*/gu;
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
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
    MIN_LETTERS.code,
  );
  const windows = parts.flatMap((part) => (UNSPACED.test(part) ? runsOf([...part], UNSPACED_WINDOW, "") : []));
  // A search tool is there to be given the user's words, so it takes more of them to make a mark.
  const phrases = withSize(runsOf(tokens, isMessage ? 4 : 2, " "), MIN_LETTERS.phrase);
  const words = isMessage ? [] : withSize(parts, MIN_LETTERS.word).filter((word) => !COMMON.has(word.toLowerCase()));
  const whole =
    tokens.length > 4
      ? []
      : withSize([text], !isMessage && /\p{Lu}/u.test(text) ? MIN_LETTERS.name : MIN_LETTERS.whole);
  return [...codes, ...phrases, ...words, ...windows, ...whole];
}

export function marksOf(value: Json | undefined, isMessage = false): string[] {
  const marks = fieldValuesOf(value).flatMap((leaf) => marksOfText(String(leaf.value), isMessage));
  return [...new Set([...marks.filter((mark) => /^\S*\d\S*$/.test(mark)), ...marks])];
}
