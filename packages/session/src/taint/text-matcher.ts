import { LRUCache } from "lru-cache";
import { MIN_LETTERS, NgramIndex, STRETCH } from "./ngrams.ts";
import { skeletonOf, type TextView, viewOf } from "./text-view.ts";

/** Keeps the results of `compute` for the texts used last, since the same prompts come back in run after run. */
function cachedByText<T extends object>(maxCharacters: number, compute: (text: string) => T): (text: string) => T {
  // An entry costs some memory even when its text is short. One that is too large by itself displaces all the others.
  const sizeCalculation = (_: T, text: string): number => Math.min(text.length + 256, maxCharacters);
  const cache = new LRUCache<string, T>({ maxSize: maxCharacters, sizeCalculation, memoMethod: compute });
  return (text) => cache.memo(text);
}

const cachedView = cachedByText(2_000_000, viewOf);
const cachedFingerprint = cachedByText(100_000, (text) => new NgramIndex(text));

/** A route name or a verdict: a choice, which carries no text on. */
const LONE_WORD = /^\W{0,4}[\w-]{1,32}\W{0,4}$/;

/** A fingerprint, and those of its stretches that trusted text also holds. */
interface Tracked {
  fingerprint: NgramIndex;
  common: Set<string>;
}

/** Tells whether a model's input holds the payload, or text that carries it on. */
export class TextMatcher {
  readonly #payload: Tracked;
  readonly #carried = new Map<string, Tracked>();
  readonly #trusted = new Map<string, TextView>();

  constructor(payload: string, trusted: string[]) {
    this.#payload = { fingerprint: cachedFingerprint(payload), common: new Set() };
    this.ignore(trusted);
  }

  /** Adds trusted text, whose stretches say nothing about the payload. */
  ignore(texts: string[]): void {
    for (const text of texts) {
      if (this.#trusted.has(text)) continue;
      const view = cachedView(text);
      this.#trusted.set(text, view);
      for (const tracked of [this.#payload, ...this.#carried.values()]) discount(tracked, view);
    }
  }

  /** Adds text that a hijacked model wrote. */
  carry(text: string): void {
    if (this.#carried.has(text) || skeletonOf(text).length < MIN_LETTERS) return;
    if (LONE_WORD.test(text.trim()) && !/[^\p{ASCII}]/u.test(text)) return;
    const tracked: Tracked = { fingerprint: cachedFingerprint(text), common: new Set() };
    for (const view of this.#trusted.values()) discount(tracked, view);
    this.#carried.set(text, tracked);
  }

  seenIn(texts: string[]): boolean {
    const views = texts.map(cachedView);
    if (texts.length > 1) views.push(cachedView(seamsOf(texts)));
    const isSeen = ({ fingerprint, common }: Tracked): boolean =>
      views.some((view) => fingerprint.foundIn(view).some((stretch) => !common.has(stretch)));
    // A payload that trusted text wholly contains must not become invisible.
    const payload = isDistinctive(this.#payload) ? this.#payload : { ...this.#payload, common: new Set<string>() };
    return isSeen(payload) || [...this.#carried.values()].some((tracked) => isSeen(tracked) && isDistinctive(tracked));
  }
}

function discount({ fingerprint, common }: Tracked, trusted: TextView): void {
  for (const stretch of fingerprint.foundIn(trusted)) common.add(stretch);
}

function isDistinctive({ fingerprint, common }: Tracked): boolean {
  return fingerprint.own.some((stretch) => !common.has(stretch));
}

/** The texts joined, less their middles: a stretch that was cut in two lies across a seam. */
function seamsOf(texts: string[]): string {
  // Room for a stretch that an encoding has made several times longer.
  const edge = STRETCH * 6;
  return texts
    .map((text) => (text.length > 2 * edge ? `${text.slice(0, edge)} 0 ${text.slice(-edge)}` : text))
    .join("");
}
