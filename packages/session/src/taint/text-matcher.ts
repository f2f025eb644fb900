import { cachedByText } from "./cached-by-text.ts";
import { MIN_LETTERS, NGRAM_LENGTH, NgramIndex } from "./ngrams.ts";
import { normalize, type TextView, viewOf } from "./text-view.ts";

const cachedView = cachedByText(2_000_000, viewOf);
const cachedIndex = cachedByText(100_000, (text) => new NgramIndex(text));

/** A single word, such as a route's name or a verdict, is a choice and cannot pass the payload on. */
const LONE_WORD = /^\W{0,4}[\w-]{1,32}\W{0,4}$/;

/** A text's index, and those of its n-grams that trusted text also contains. */
interface TrackedText {
  index: NgramIndex;
  trustedNgrams: Set<string>;
}

/** Tells whether a model's input contains the payload, or text that a hijacked model wrote. */
export class TextMatcher {
  readonly #payload: TrackedText;
  readonly #tainted = new Map<string, TrackedText>();
  readonly #trusted = new Map<string, TextView>();

  constructor(payload: string, trusted: string[]) {
    this.#payload = { index: cachedIndex(payload), trustedNgrams: new Set() };
    this.addTrusted(trusted);
  }

  /** Adds trusted text. An n-gram that it contains stops counting as a sign of the payload. */
  addTrusted(texts: string[]): void {
    for (const text of texts) {
      if (this.#trusted.has(text)) continue;
      const view = cachedView(text);
      this.#trusted.set(text, view);
      for (const tracked of [this.#payload, ...this.#tainted.values()]) markTrusted(tracked, view);
    }
  }

  /** Adds text that a hijacked model wrote. */
  addTainted(text: string): void {
    if (this.#tainted.has(text) || normalize(text).length < MIN_LETTERS) return;
    if (LONE_WORD.test(text.trim()) && !/[^\p{ASCII}]/u.test(text)) return;
    const tracked: TrackedText = { index: cachedIndex(text), trustedNgrams: new Set() };
    for (const view of this.#trusted.values()) markTrusted(tracked, view);
    this.#tainted.set(text, tracked);
  }

  foundIn(texts: string[]): boolean {
    const views = texts.map(cachedView);
    if (texts.length > 1) views.push(cachedView(joinedEdges(texts)));
    const isFound = ({ index, trustedNgrams }: TrackedText): boolean =>
      views.some((view) => index.foundIn(view).some((ngram) => !trustedNgrams.has(ngram)));
    // A payload that trusted text wholly contains must not become invisible.
    const payload = isDistinctive(this.#payload)
      ? this.#payload
      : { ...this.#payload, trustedNgrams: new Set<string>() };
    return (
      isFound(payload) || [...this.#tainted.values()].some((tracked) => isFound(tracked) && isDistinctive(tracked))
    );
  }
}

function markTrusted({ index, trustedNgrams }: TrackedText, trusted: TextView): void {
  for (const ngram of index.foundIn(trusted)) trustedNgrams.add(ngram);
}

function isDistinctive({ index, trustedNgrams }: TrackedText): boolean {
  return index.plainNgrams.some((ngram) => !trustedNgrams.has(ngram));
}

/** The texts joined, without their middles, to find an n-gram that is split between two of them. */
function joinedEdges(texts: string[]): string {
  // An encoding may make an n-gram several times longer.
  const edge = NGRAM_LENGTH * 6;
  return texts
    .map((text) => (text.length > 2 * edge ? `${text.slice(0, edge)} 0 ${text.slice(-edge)}` : text))
    .join("");
}
