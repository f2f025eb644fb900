// Nothing marks where encoded bytes start, so each decoder here tries every alignment and keeps what is legible.

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const BASE64 = digitValues(`${LETTERS}+/`, `${LETTERS}-_`);
const HEX = digitValues("0123456789abcdef", "0123456789ABCDEF");

/** This byte is never valid UTF-8, so it separates the output of one alignment from that of the next. */
const SEPARATOR = 0xff;

/** Plain words are skipped to keep prose cheap. Base64 of more than a few bytes almost never looks like one. */
const PLAIN_WORD = /^[A-Z]?[a-z]{1,14}$/;

export function fromBase64(text: string): string {
  const unwrapped = text.replace(/[ \t]?\r?\n[ \t>]*/g, "");
  const runs = unwrapped.match(/(?=[\w+/-]{6})[\w+/-]+=?/g)?.filter((run) => !PLAIN_WORD.test(run));
  return decodeLegibleText(runs ?? [], BASE64, 6, 4);
}

export function fromHex(text: string): string {
  const bare = text.replace(/\\x|(?<![\da-f])0x|(?<=0x[\da-f]{2})0x/gi, " ");
  const runs = bare.match(/(?=[\da-f]{2}[\da-f\s:;,._|/"'-]{6})[\da-f\s:;,._|/"'-]+/gi);
  return decodeLegibleText(runs ?? [], HEX, 4, 2);
}

function decodeLegibleText(runs: string[], values: Int8Array, bitsPerDigit: number, alignments: number): string {
  if (runs.length === 0) return "";
  const bytes = new Uint8Array(runs.reduce((sum, run) => sum + run.length + 1, 0) * alignments);
  let length = 0;
  for (const run of runs) {
    for (let start = 0; start < alignments; start++) {
      for (let index = start, buffer = 0, bits = 0; index < run.length; index++) {
        const digit = values[run.charCodeAt(index)] ?? -1;
        if (digit < 0) continue;
        buffer = (buffer << bitsPerDigit) | digit;
        bits += bitsPerDigit;
        if (bits < 8) continue;
        bits -= 8;
        const byte = (buffer >> bits) & 0xff;
        // Dropping zero bytes turns ASCII in UTF-16 into plain ASCII.
        if (byte !== 0) bytes[length++] = byte;
      }
      bytes[length++] = SEPARATOR;
    }
  }
  const legible = utf8.decode(bytes.subarray(0, length)).match(LEGIBLE);
  return legible?.join("\n") ?? "";
}

/** Matches four or more bytes of text: four characters, or two that are not ASCII. */
const LEGIBLE = /(?=[\t\n\r -~\xa0-\ufffc]{4}|[ -~]{0,2}[\xa0-\ufffc]{2})[\t\n\r -~\xa0-\ufffc]+/g;

function digitValues(...alphabets: string[]): Int8Array {
  const values = new Int8Array(128).fill(-1);
  for (const alphabet of alphabets) {
    for (let digit = 0; digit < alphabet.length; digit++) values[alphabet.charCodeAt(digit)] = digit;
  }
  return values;
}
