// Reads and rewrites a config as it was saved: with its encoding, byte-order mark and line ends.
import { readFileSync, writeFileSync } from "node:fs";
import { inputError } from "@trust-boundary/contract";

export interface SavedFile {
  text: string;
  /** The bytes that the file has with this text in it. */
  encode(text: string): Buffer;
  rewrite(text: string): void;
}

export function openSaved(path: string, file: string): SavedFile {
  const bytes = readFileSync(path);
  const isBigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  const encoding = isBigEndian || bytes[0] === 0xff || bytes[1] === 0 ? "utf16le" : "utf8";
  const swap = (buffer: Buffer): Buffer => (isBigEndian ? Buffer.from(buffer).swap16() : buffer);
  const whole = swap(bytes).toString(encoding);
  const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  // The YAML parser does not take a lone CR for the end of a line.
  const newline = whole.includes("\r") && !whole.includes("\n") ? "\r" : "\n";
  const encode = (text: string): Buffer => swap(Buffer.from(mark + text.replaceAll("\n", newline), encoding));
  return {
    text: whole.slice(mark.length).replaceAll(newline, "\n"),
    encode,
    rewrite(text) {
      if (!readFileSync(path).equals(bytes)) throw inputError(file, "was edited while init ran. Run init again.");
      writeFileSync(path, encode(text));
    },
  };
}
