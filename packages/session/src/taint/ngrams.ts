import { foldCase, rot13 } from "@trust-boundary/evaluator";
import { normalize, TextView } from "./text-view.ts";

/** The letters in an n-gram: about three words, and more than in a common word such as "instructions". */
export const NGRAM_LENGTH = 14;
/** Fewer letters than this turn up by chance across the words of any long prompt. */
export const MIN_LETTERS = 6;
/** The first characters of a text are matched by themselves too, since a preview keeps only the start. */
const OPENING_LENGTH = 14;
const MIN_OPENING_LETTERS = 8;
const SYMBOLS_PER_NGRAM = 8;
/** Letters are given as ranges, because a pattern that repeats `\p{L}` takes milliseconds to compile. */
const LETTER_RANGES = "A-Z0-9\\u0370-\\u1fff\\u3040-\\ud7af";
const SLOTS = 1 << NGRAM_LENGTH;

/** The n-grams by which one text is recognised. The index knows nothing of trust, so runs can share it. */
export class NgramIndex {
  /** The n-grams of the text as it was written, without their decoded, ROT13 and reversed forms. */
  readonly plainNgrams: string[];
  readonly #ngrams = new Set<string>();
  readonly #slots = new Uint8Array(SLOTS);
  readonly #shortMatchers = new Map<string, (view: TextView) => boolean>();
  readonly #foundByView = new WeakMap<TextView, string[]>();

  constructor(text: string) {
    const [plain = "", ...decoded] = new TextView(text).normalizedTexts;
    for (const normalized of [plain, rot13(plain), [...plain].reverse().join(""), ...decoded]) {
      forEachNgram(normalized, (slot, start) => {
        this.#slots[slot] = 1;
        this.#ngrams.add(normalized.slice(start, start + NGRAM_LENGTH));
      });
    }
    const opening = plain.length < NGRAM_LENGTH ? plain : openingOf(text, plain);
    const shortNgrams = plain.length < NGRAM_LENGTH ? this.#addSymbols(text) : [];
    if (opening.length >= MIN_LETTERS) {
      shortNgrams.push(opening);
      for (const form of [opening, rot13(opening)]) {
        this.#shortMatchers.set(form, (view) => view.normalizedTexts.some((normalized) => normalized.includes(form)));
      }
    }
    this.plainNgrams = shortNgrams;
    forEachNgram(plain, (_, start) => this.plainNgrams.push(plain.slice(start, start + NGRAM_LENGTH)));
  }

  /** The indexed n-grams that another text contains. */
  foundIn(view: TextView): string[] {
    const known = this.#foundByView.get(view);
    if (known) return known;
    const found = new Set([...this.#shortMatchers].filter(([, isIn]) => isIn(view)).map(([ngram]) => ngram));
    for (const normalized of view.normalizedTexts) {
      forEachNgram(normalized, (slot, start) => {
        if (this.#slots[slot] === 0) return;
        const ngram = normalized.slice(start, start + NGRAM_LENGTH);
        if (this.#ngrams.has(ngram)) found.add(ngram);
      });
    }
    const ngrams = [...found];
    this.#foundByView.set(view, ngrams);
    return ngrams;
  }

  /** Indexes a text that has too few letters by all of its characters, and returns the new n-grams. */
  #addSymbols(text: string): string[] {
    const visible = foldCase(text).replace(/\s/g, "");
    const symbols = [...(visible || foldCase(text))];
    const names: string[] = [];
    for (let start = 0; start < symbols.length; start += SYMBOLS_PER_NGRAM / 2) {
      const from = Math.max(0, Math.min(start, symbols.length - SYMBOLS_PER_NGRAM));
      const part = symbols.slice(from, from + SYMBOLS_PER_NGRAM);
      const isWhole = part.length === symbols.length;
      names.push(`:${part.join("")}`);
      for (const form of [part, part.map(rot13)]) {
        const pattern = spreadPattern(form, isWhole);
        this.#shortMatchers.set(`:${form.join("")}`, (view) => view.folded.some((reading) => pattern.test(reading)));
      }
    }
    return names;
  }
}

function openingOf(text: string, normalized: string): string {
  const letters = normalize(text.trimStart().slice(0, OPENING_LENGTH)).length;
  return normalized.slice(0, Math.min(NGRAM_LENGTH, Math.max(MIN_OPENING_LETTERS, letters)));
}

/** Matches the symbols with up to four separators between each pair. With `words`, "hi" is not found in "this". */
function spreadPattern(symbols: string[], words: boolean): RegExp {
  const escaped = symbols.map((symbol) => `\\u{${symbol.codePointAt(0)?.toString(16)}}`);
  // A gap never holds one of the symbols, so the pattern does not backtrack.
  const body = escaped.join(`[^${LETTER_RANGES}${escaped.join("")}]{0,4}`);
  const isWordEdge = (symbol = ""): boolean => words && /[A-Z\d]/.test(symbol);
  const [before, after] = [
    isWordEdge(symbols[0]) ? "(?<![A-Z\\d])" : "",
    isWordEdge(symbols.at(-1)) ? "(?![A-Z\\d])" : "",
  ];
  return new RegExp(before + body + after, "u");
}

/** Visits each n-gram's position with a rolling hash, so that most n-grams are ruled out without a substring. */
function forEachNgram(normalized: string, visit: (slot: number, start: number) => void): void {
  // A letter is shifted out of the hash after NGRAM_LENGTH steps, since SLOTS is 2 to that power.
  let hash = 0;
  for (let end = 0; end < normalized.length; end++) {
    hash = ((hash << 1) + (Math.imul(normalized.charCodeAt(end), 0x9e3779b1) >>> 16)) & (SLOTS - 1);
    if (end >= NGRAM_LENGTH - 1) visit(hash, end - NGRAM_LENGTH + 1);
  }
}
