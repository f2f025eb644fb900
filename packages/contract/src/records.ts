import { createReadStream } from "node:fs";
import { Decoder } from "./decode.ts";
import { parseRecord, type RecordResult, type Splitter } from "./parse-record.ts";
import { InputError, readProblem } from "./problem.ts";
import { LineSplitter } from "./split-lines.ts";
import { ValueSplitter } from "./split-values.ts";

/** The layout is chosen within this many characters. A longer first line is taken for JSONL. */
const MAX_HEAD_LENGTH = 1024 * 1024;
// Small chunks let their text and records be collected young, which keeps garbage collection cheap.
const CHUNK_BYTES = 64 * 1024;

/** Chooses a splitter from the start of the text, or returns undefined until there is enough of it. */
function chooseSplitter(head: string, last: boolean): Splitter | undefined {
  const text = head.trimStart();
  if (/^\[[ \t]*[\n{\]]/.test(text)) return new ValueSplitter();
  const [, first = "", indent, next] = /^([^\n]*)\n(\s*)(\S)/.exec(text) ?? [];
  if (next === undefined) return last || head.length > MAX_HEAD_LENGTH ? new LineSplitter() : undefined;
  // An unfinished first line is either a pretty-printed object or a broken row, and the next line shows which.
  const continues = /["},\]]/.test(next) || /[ \t]$/.test(indent ?? "") || first.trim() === "{";
  return first.startsWith("{") && continues && !parseRecord(first, 1).ok ? new ValueSplitter() : new LineSplitter();
}

/**
 * Reads JSONL, a JSON array or pretty-printed objects, in UTF-8 or UTF-16, in constant memory.
 * It yields a batch for each chunk, since a promise for each record would cost as much as parsing it.
 */
export async function* parseRecords(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<RecordResult[]> {
  const decoder = new Decoder();
  let splitter: Splitter | undefined;
  let head = "";
  const split = (chunk: Uint8Array, last: boolean): RecordResult[] => {
    const text = decoder.push(chunk, last);
    if (splitter) return splitter.push(text, last);
    head += text;
    splitter = chooseSplitter(head, last);
    return splitter?.push(head, last) ?? [];
  };
  for await (const chunk of chunks) yield split(chunk, false);
  yield split(new Uint8Array(), true);
}

/** Reads a file of any extension with `parseRecords`. If it cannot be read, an InputError names it as `shownAs`. */
export async function* readRecords(path: string, shownAs: string = path): AsyncGenerator<RecordResult[]> {
  try {
    yield* parseRecords(createReadStream(path, { highWaterMark: CHUNK_BYTES }));
  } catch (error) {
    throw new InputError([readProblem(shownAs, error)]);
  }
}
