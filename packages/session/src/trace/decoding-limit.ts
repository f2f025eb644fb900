import { eachDecoding } from "@trust-boundary/evaluator";

/** A text has at most a few hundred decodings, so one that is shorter than this cannot exceed the limit. */
export const LONG_TEXT = 256 * 1024;
const MAX_DECODED = 128 * 2 ** 20;

/** Why these texts are too large to search, if they are. A search keeps every decoding in memory at once. */
export function decodingExcess(texts: string[]): string | undefined {
  if (texts.reduce((sum, { length }) => sum + length, 0) < LONG_TEXT) return undefined;
  let size = 0;
  for (const { text } of eachDecoding(texts.join("\n"))) {
    size += text.length;
    if (size > MAX_DECODED) return "it wrote a text whose layers of encoding come to over 128 MiB.";
  }
  return undefined;
}
