import { isAscii, isUtf8 } from "node:buffer";
import { InputError, MAX_ISSUES } from "./problem.ts";

/**
 * Stands for bytes that are not text. Neither JSON nor YAML may hold it, so the record it lands in is refused
 * with its line, and the records after it are still read.
 */
export const NOT_TEXT = "\0";
export const NOT_TEXT_MESSAGE = "holds bytes that are not valid UTF-8 or UTF-16. Save the file as UTF-8.";

type Encoding = "utf8" | "utf16le" | "utf16be";

/** Without a byte-order mark, UTF-16 shows in the zero byte of its first character, which is ASCII in these formats. */
function sniff([first, second]: Buffer): Encoding {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf16be";
  return "utf8";
}

/** How many bytes make whole characters. The rest wait for the next chunk. */
function wholeLength(bytes: Buffer, encoding: Encoding): number {
  if (encoding !== "utf8") {
    const even = bytes.length - (bytes.length % 2);
    const high = bytes[encoding === "utf16le" ? even - 1 : even - 2] ?? 0;
    return (high & 0xfc) === 0xd8 ? even - 2 : even;
  }
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return bytes.length - back;
  }
  return bytes.length;
}

function fromUtf8(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString("latin1");
  if (isUtf8(bytes)) return bytes.toString("utf8");
  // Line by line, so that a real U+FFFD on a sound line is kept.
  return bytes.toString("latin1").replace(/[^\r\n]+/g, (raw) => {
    const line = Buffer.from(raw, "latin1");
    return isUtf8(line) ? line.toString() : line.toString().replaceAll("\ufffd", NOT_TEXT);
  });
}

function fromUtf16(bytes: Buffer, encoding: Encoding): string {
  const odd = bytes.length % 2;
  const even = bytes.subarray(0, bytes.length - odd);
  const text = (encoding === "utf16be" ? Buffer.from(even).swap16() : even).toString("utf16le");
  return text.replace(/\p{Cs}/gu, NOT_TEXT) + NOT_TEXT.repeat(odd);
}

/** Turns chunks of bytes, cut anywhere, into text with `\n` line ends and no byte-order mark. */
export class Decoder {
  #encoding: Encoding | undefined;
  #held: Buffer = Buffer.alloc(0);
  #started = false;
  #afterReturn = false;

  push(chunk: Uint8Array, last = false): string {
    const view = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const bytes = this.#held.length === 0 ? view : Buffer.concat([this.#held, view]);
    if (bytes.length >= 2 || last) this.#encoding ??= sniff(bytes);
    const encoding = this.#encoding;
    const length = last ? bytes.length : encoding ? wholeLength(bytes, encoding) : 0;
    this.#held = Buffer.from(bytes.subarray(length));
    if (!encoding || length === 0) return "";
    const whole = bytes.subarray(0, length);
    return this.#tidy(encoding === "utf8" ? fromUtf8(whole) : fromUtf16(whole, encoding));
  }

  #tidy(raw: string): string {
    const skip = this.#started ? this.#afterReturn && raw[0] === "\n" : raw[0] === "\ufeff";
    this.#started = true;
    this.#afterReturn = raw.endsWith("\r");
    const text = skip ? raw.slice(1) : raw;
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
