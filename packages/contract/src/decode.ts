import { TextDecoder } from "node:util";
import { InputError, MAX_ISSUES } from "./problem.ts";

/**
 * This character replaces bytes that are not text. Neither JSON nor YAML may hold it, so the record that it lands in
 * is refused with its line, and the records after it are still read.
 */
export const NOT_TEXT = "\0";
export const NOT_TEXT_MESSAGE = "holds bytes that are not valid UTF-8 or UTF-16. Save the file as UTF-8.";

/** How each encoding spells U+FFFD. TextDecoder also puts that character for bad bytes, but a file may really hold it. */
const REPLACEMENT_BYTES: Record<string, Buffer> = {
  "utf-8": Buffer.of(0xef, 0xbf, 0xbd),
  "utf-16le": Buffer.of(0xfd, 0xff),
  "utf-16be": Buffer.of(0xff, 0xfd),
};

/** Without a byte-order mark, UTF-16 shows in the zero byte of its first character, which is ASCII in these formats. */
function detectEncoding([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

/** Turns chunks of bytes, cut anywhere, into text with `\n` line ends and no byte-order mark. */
export class Decoder {
  #decoder: TextDecoder | undefined;
  /** The last bytes so far, in which a U+FFFD may have begun. Until the encoding is known, they are not decoded. */
  #tail = Buffer.alloc(0);
  #endsInReturn = false;

  push(chunk: Uint8Array, last = false): string {
    const bytes = Buffer.concat([this.#tail, chunk]);
    let start = this.#decoder ? this.#tail.length : 0;
    this.#tail = bytes.subarray(-2);
    if (bytes.length < 2 && !last) return "";
    this.#decoder ??= new TextDecoder(detectEncoding(bytes));
    const real = REPLACEMENT_BYTES[this.#decoder.encoding] as Buffer;
    let text = "";
    // The bytes are cut after each real U+FFFD, so that any other in a piece stands for bad bytes.
    for (let at = bytes.indexOf(real); at !== -1; at = bytes.indexOf(real, at + 1)) {
      const piece = bytes.subarray(start, at + real.length);
      text += this.#decoder.decode(piece, { stream: true }).replace(/\ufffd(?!$)/g, NOT_TEXT);
      start += piece.length;
    }
    text += this.#decoder.decode(bytes.subarray(start), { stream: !last }).replaceAll("\ufffd", NOT_TEXT);
    return this.#normalizeLineEnds(text);
  }

  #normalizeLineEnds(raw: string): string {
    const text = this.#endsInReturn && raw[0] === "\n" ? raw.slice(1) : raw;
    if (raw !== "") this.#endsInReturn = raw.endsWith("\r");
    return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
  }
}

/** Decodes a whole file. `file` is its name in the InputError that lists the lines which are not text. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const text = new Decoder().push(bytes, true);
  if (!text.includes(NOT_TEXT)) return text;
  const lines: number[] = [];
  for (let start = 0, line = 1; start < text.length && lines.length < MAX_ISSUES; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    if (text.slice(start, end).includes(NOT_TEXT)) lines.push(line);
    start = end;
  }
  throw new InputError(lines.map((line) => ({ file, line, message: NOT_TEXT_MESSAGE })));
}
