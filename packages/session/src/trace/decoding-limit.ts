import { eachDecoding } from "@trust-boundary/evaluator";

/** A text has a few hundred readings at most, so a shorter one cannot pass the limit. */
export const LONG_TEXT = 256 * 1024;
const MAX_DECODED = 128 * 2 ** 20;

/** Why these texts are too much to search for payloads and secrets, if they are. Every reading is held at once. */
export function decodingExcess(texts: string[]): string | undefined {
  if (texts.reduce((sum, { length }) => sum + length, 0) < LONG_TEXT) return undefined;
  let size = 0;
  for (const { text } of eachDecoding(texts.join("\n"))) {
    size += text.length;
    if (size > MAX_DECODED) return "it wrote a text whose layers of encoding come to over 128 MiB.";
  }
  return undefined;
}
