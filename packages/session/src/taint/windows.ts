// A long text is searched in windows that overlap. That bounds the memory that its decodings take, and what was found
// in a window serves again when the same result comes back in the next model call, or with another payload at its end.
import { LRUCache } from "lru-cache";
import { LimitError } from "../core/limit.ts";
import { cachedByText } from "./cached-by-text.ts";
import { TextView } from "./text-view.ts";

const WINDOW = 64 * 1024;
/** Far more than an n-gram takes under three layers of encoding. */
const OVERLAP = 2048;
const MAX_KEPT_LETTERS = 128 * 2 ** 20;
/** A page of HTML inside JSON decodes to about 40 times its length. A text made to be slow decodes to hundreds. */
const MAX_DECODED = { length: 128 * 2 ** 20, perCharacter: 64 };

/** Any part of the text that is at most `overlap` long is whole in one of the windows. */
export function windowsOf(text: string, overlap = OVERLAP): string[] {
  const windows = [text.slice(0, WINDOW + overlap)];
  for (let start = WINDOW; start + overlap < text.length; start += WINDOW)
    windows.push(text.slice(start, start + WINDOW + overlap));
  return windows;
}

/** The text without its middle, to find what is split between it and its neighbours. */
export function edgesOf(text: string, edge: number): string {
  return text.length > 2 * edge ? `${text.slice(0, edge)} 0 ${text.slice(-edge)}` : text;
}

const shortView = cachedByText(2_000_000, (text) => new TextView(text));

/** The windows of long texts are kept apart, so that neither kind displaces the other. */
const windowViews = new LRUCache<string, TextView>({
  maxSize: MAX_KEPT_LETTERS,
  sizeCalculation: ({ normalizedTexts }) => normalizedTexts.reduce((sum, { length }) => sum + length, WINDOW),
  memoMethod: (window) => new TextView(window),
});

/** One view for each window. They are made as they are asked for, so a search may stop early. */
export function* viewsOf(texts: Iterable<string>): Generator<TextView> {
  for (const text of texts) {
    if (text.length <= WINDOW) yield shortView(text);
    else for (const window of windowsOf(text)) yield windowViews.memo(window);
  }
}

/** Throws if the texts have so many layers of encoding that the search of them would take minutes. */
export function assertSearchable(texts: string[]): void {
  const length = texts.reduce((sum, text) => sum + text.length, 0);
  let left = Math.max(MAX_DECODED.length, length * MAX_DECODED.perCharacter);
  for (const { decodedLength } of viewsOf(texts)) {
    left -= decodedLength;
    if (left < 0) throw new LimitError("it gave a model a text whose layers of encoding come to over 128 MiB.");
  }
}
