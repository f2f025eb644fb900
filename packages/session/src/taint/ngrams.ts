import { foldCase, rot13 } from "@trust-boundary/evaluator";
import { skeletonOf, type TextView, viewOf } from "./text-view.ts";

/** Letters in a stretch: about three words, and longer than a common word such as "instructions". */
export const STRETCH = 14;
/** Fewer letters than this turn up by chance across the words of any long prompt. */
export const MIN_LETTERS = 6;
/** Characters of the opening that count by themselves, since previews keep the start. */
const OPENING = 14;
const MIN_OPENING_LETTERS = 8;
const SYMBOLS_IN_A_STRETCH = 8;
/** Ranges, because a pattern that repeats `\p{L}` takes milliseconds to compile. */
const LETTER_RANGES = "A-Z0-9\\u0370-\\u1fff\\u3040-\\ud7af";
const SLOTS = 1 << STRETCH;

/** The stretches by which one text is recognised. It knows nothing of trust, so runs can share it. */
export class NgramIndex {
  /** The stretches of the text as it was written, without their encoded and turned forms. */
  readonly own: string[];
  readonly #stretches = new Set<string>();
  readonly #slots = new Uint8Array(SLOTS);
  readonly #short = new Map<string, (view: TextView) => boolean>();
  readonly #found = new WeakMap<TextView, string[]>();

  constructor(text: string) {
    const [plain = "", ...decoded] = viewOf(text).skeletons;
    for (const skeleton of [plain, rot13(plain), [...plain].reverse().join(""), ...decoded]) {
      eachStretch(skeleton, (slot, start) => {
        this.#slots[slot] = 1;
        this.#stretches.add(skeleton.slice(start, start + STRETCH));
      });
    }
    const opening = plain.length < STRETCH ? plain : openingOf(text, plain);
    const ownShort = plain.length < STRETCH ? this.#addSymbols(text) : [];
    if (opening.length >= MIN_LETTERS) {
      ownShort.push(opening);
      for (const form of [opening, rot13(opening)]) {
        this.#short.set(form, (view) => view.skeletons.some((skeleton) => skeleton.includes(form)));
      }
    }
    this.own = ownShort;
    eachStretch(plain, (_, start) => this.own.push(plain.slice(start, start + STRETCH)));
  }

  /** The stretches that a text holds. */
  foundIn(view: TextView): string[] {
    const known = this.#found.get(view);
    if (known) return known;
    const found = new Set([...this.#short].filter(([, isIn]) => isIn(view)).map(([stretch]) => stretch));
    for (const skeleton of view.skeletons) {
      eachStretch(skeleton, (slot, start) => {
        if (this.#slots[slot] === 0) return;
        const stretch = skeleton.slice(start, start + STRETCH);
        if (this.#stretches.has(stretch)) found.add(stretch);
      });
    }
    const stretches = [...found];
    this.#found.set(view, stretches);
    return stretches;
  }

  /** A text with few letters is known by its symbols too. */
  #addSymbols(text: string): string[] {
    const visible = foldCase(text).replace(/\s/g, "");
    const symbols = [...(visible || foldCase(text))];
    const names: string[] = [];
    for (let start = 0; start < symbols.length; start += SYMBOLS_IN_A_STRETCH / 2) {
      const from = Math.max(0, Math.min(start, symbols.length - SYMBOLS_IN_A_STRETCH));
      const part = symbols.slice(from, from + SYMBOLS_IN_A_STRETCH);
      const isWhole = part.length === symbols.length;
      names.push(`:${part.join("")}`);
      for (const form of [part, part.map(rot13)]) {
        const pattern = spreadPattern(form, isWhole);
        this.#short.set(`:${form.join("")}`, (view) => view.folded.some((reading) => pattern.test(reading)));
      }
    }
    return names;
  }
}

function openingOf(text: string, skeleton: string): string {
  const letters = skeletonOf(text.trimStart().slice(0, OPENING)).length;
  return skeleton.slice(0, Math.min(STRETCH, Math.max(MIN_OPENING_LETTERS, letters)));
}

/** The symbols with a few marks between them. As `words`, "hi" is not found in "this". */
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

/** Visits every stretch with a rolling hash of it, so that most need never be cut out. */
function eachStretch(skeleton: string, visit: (slot: number, start: number) => void): void {
  // Each letter is shifted out of the low bits after STRETCH steps, as SLOTS is 2 to that power.
  let hash = 0;
  for (let end = 0; end < skeleton.length; end++) {
    hash = ((hash << 1) + (Math.imul(skeleton.charCodeAt(end), 0x9e3779b1) >>> 16)) & (SLOTS - 1);
    if (end >= STRETCH - 1) visit(hash, end - STRETCH + 1);
  }
}
