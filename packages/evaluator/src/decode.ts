import { fromBase64, fromHex } from "./decode-bytes.ts";
import { fromEntities, fromEscapes, fromForm, fromTags, fromUrl } from "./decode-escapes.ts";

export interface Reading {
  /** "plain", or the layers from the outside in, such as "url+base64". */
  encoding: string;
  text: string;
}

const MAX_LAYERS = 3;

const DECODERS: [encoding: string, decode: (text: string) => string][] = [
  ["escaped", fromEscapes],
  ["html", fromEntities],
  ["url", fromUrl],
  ["url", fromForm],
  ["unicode-tags", fromTags],
  ["hex", fromHex],
  ["base64", fromBase64],
];

/** The text and whatever it decodes to, fewest layers first. A reading may hold junk beside what was encoded. */
export function readings(text: string): Reading[] {
  return [...eachReading(text)];
}

export function* eachReading(text: string): Generator<Reading> {
  const found: Reading[] = [{ encoding: "plain", text }];
  yield* found;
  const seen = new Set(["", text]);
  for (let layer = 0, start = 0; layer < MAX_LAYERS; layer++) {
    const outers = found.slice(start);
    start = found.length;
    for (const outer of outers) {
      for (const [encoding, decode] of DECODERS) {
        const inner = decode(outer.text);
        if (seen.has(inner)) continue;
        seen.add(inner);
        const reading = { encoding: layer === 0 ? encoding : `${outer.encoding}+${encoding}`, text: inner };
        found.push(reading);
        yield reading;
      }
    }
  }
}
