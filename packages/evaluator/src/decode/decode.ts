import { fromBase64, fromHex } from "./decode-bytes.ts";
import { fromEntities, fromEscapes, fromForm, fromTags, fromUrl } from "./decode-escapes.ts";

export interface Decoding {
  /** Either "plain", or the encodings from the outside in, such as "url+base64". */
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

/** Lists the text and all that it decodes to, fewest layers first. A decoding may also hold junk. */
export function decodings(text: string): Decoding[] {
  return [...eachDecoding(text)];
}

export function* eachDecoding(text: string): Generator<Decoding> {
  const found: Decoding[] = [{ encoding: "plain", text }];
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
        const decoding = { encoding: layer === 0 ? encoding : `${outer.encoding}+${encoding}`, text: inner };
        found.push(decoding);
        yield decoding;
      }
    }
  }
}
