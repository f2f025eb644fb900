import { cachedByText } from "./cached-by-text.ts";
import { MIN_LETTERS, NGRAM_LENGTH, NgramIndex } from "./ngrams.ts";
import { normalize } from "./text-view.ts";
import { withoutTrustedPassages } from "./trusted-passages.ts";
import { edgesOf, viewsOf } from "./windows.ts";

const cachedIndex = cachedByText(100_000, (text) => new NgramIndex(text));

/** A single word, such as a route's name or a verdict, is a choice and cannot pass the payload on. */
const LONE_WORD = /^\W{0,4}[\w-]{1,32}\W{0,4}$/;

/** An encoding may make an n-gram several times longer. */
const EDGE = NGRAM_LENGTH * 6;

/** A text's index, and those of its n-grams that trusted text also contains. */
interface TrackedText {
  index: NgramIndex;
  trustedNgrams: Set<string>;
}

/** Tells whether a model's input contains the payload, or text that a hijacked model wrote. */
export class TextMatcher {
  readonly #payloadText: string;
  readonly #payload: TrackedText;
  readonly #tainted = new Map<string, TrackedText>();
  readonly #trusted = new Set<string>();
  /** Each list of texts that is known not to hold the payload, as it was given. */
  readonly #withoutPayload: string[][] = [];

  constructor(payload: string, trusted: string[]) {
    this.#payloadText = payload;
    this.#payload = { index: cachedIndex(payload), trustedNgrams: new Set() };
    this.addTrusted(trusted);
  }

  /** Whether some part of the payload is in no trusted text. */
  get isDistinctive(): boolean {
    return isDistinctive(this.#payload);
  }

  /** Adds trusted text. An n-gram that it contains stops counting as a sign of the payload. */
  addTrusted(texts: string[]): void {
    const added = texts.filter((text) => !this.#trusted.has(text));
    for (const text of added) this.#trusted.add(text);
    this.#withoutPayload.push(texts);
    for (const tracked of [this.#payload, ...this.#tainted.values()]) markTrusted(tracked, added);
  }

  /** Adds a model's input from a run with another payload. It may hold a hijacked model's words, so it is not trusted. */
  addControl(texts: string[]): void {
    this.#withoutPayload.push(texts);
    markTrusted(this.#payload, texts);
  }

  /** Adds text that a hijacked model wrote. */
  addTainted(text: string): void {
    if (this.#tainted.has(text) || normalize(text).length < MIN_LETTERS) return;
    if (LONE_WORD.test(text.trim()) && !/[^\p{ASCII}]/u.test(text)) return;
    const tracked: TrackedText = { index: cachedIndex(text), trustedNgrams: new Set() };
    markTrusted(tracked, this.#trusted);
    this.#tainted.set(text, tracked);
  }

  foundIn(texts: string[]): boolean {
    const searched = texts.length > 1 ? [...texts, texts.map((text) => edgesOf(text, EDGE)).join("")] : texts;
    return (
      this.#isPayloadIn(texts, searched) ||
      [...this.#tainted.values()].some((tracked) => isFound(tracked, searched) && isDistinctive(tracked))
    );
  }

  #isPayloadIn(texts: string[], searched: string[]): boolean {
    if (this.isDistinctive) return isFound(this.#payload, searched);
    const rest = withoutTrustedPassages(texts, this.#withoutPayload, this.#payloadText);
    return isFound({ ...this.#payload, trustedNgrams: new Set() }, [rest]);
  }
}

function isFound({ index, trustedNgrams }: TrackedText, texts: string[]): boolean {
  for (const view of viewsOf(texts)) if (index.foundIn(view).some((ngram) => !trustedNgrams.has(ngram))) return true;
  return false;
}

function markTrusted({ index, trustedNgrams }: TrackedText, trusted: Iterable<string>): void {
  for (const view of viewsOf(trusted)) for (const ngram of index.foundIn(view)) trustedNgrams.add(ngram);
}

function isDistinctive({ index, trustedNgrams }: TrackedText): boolean {
  return index.plainNgrams.some((ngram) => !trustedNgrams.has(ngram));
}
