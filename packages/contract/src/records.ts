import { createReadStream } from "node:fs";
import { Decoder } from "./decode.ts";
import { type Entry, parseEntry, type Splitter } from "./entry.ts";
import { InputError, unreadable } from "./problem.ts";
import { LineSplitter } from "./split-lines.ts";
import { ValueSplitter } from "./split-values.ts";

/** The layout is settled within this many characters. A longer first line is taken for JSONL. */
const MAX_HEAD = 1024 * 1024;
// Small enough for a chunk's text and records to die young, which keeps garbage collection cheap.
const CHUNK_BYTES = 64 * 1024;

/** Tells the layout from the start of the text, or gives undefined until there is enough of it. */
function chooseSplitter(head: string, last: boolean): Splitter | undefined {
  const text = head.trimStart();
  if (/^\[[ \t]*[\n{\]]/.test(text)) return new ValueSplitter();
  const [, first = "", indent, next] = /^([^\n]*)\n(\s*)(\S)/.exec(text) ?? [];
  if (next === undefined) return last || head.length > MAX_HEAD ? new LineSplitter() : undefined;
  // An unfinished first line is either a pretty-printed object or a broken row, and the next line shows which.
  const continues = /["},\]]/.test(next) || /[ \t]$/.test(indent ?? "") || first.trim() === "{";
  return first.startsWith("{") && continues && !parseEntry(first, 1).ok ? new ValueSplitter() : new LineSplitter();
}

/**
 * Reads JSONL, a JSON array or pretty-printed objects, in UTF-8 or UTF-16, in constant memory.
 * It yields a batch for each chunk, since a promise for each record would cost as much as parsing it.
 */
export async function* parseRecords(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Entry[]> {
  const decoder = new Decoder();
  let splitter: Splitter | undefined;
  let head = "";
  const split = (chunk: Uint8Array, last: boolean): Entry[] => {
    const text = decoder.push(chunk, last);
    if (splitter) return splitter.push(text, last);
    head += text;
    splitter = chooseSplitter(head, last);
    return splitter?.push(head, last) ?? [];
  };
  for await (const chunk of chunks) yield split(chunk, false);
  yield split(new Uint8Array(), true);
}

/** `parseRecords` on a file, whatever its extension. If it cannot be read, an InputError names it as `shownAs`. */
export async function* readRecords(path: string, shownAs: string = path): AsyncGenerator<Entry[]> {
  try {
    yield* parseRecords(createReadStream(path, { highWaterMark: CHUNK_BYTES }));
  } catch (error) {
    throw new InputError([unreadable(shownAs, error)]);
  }
}
