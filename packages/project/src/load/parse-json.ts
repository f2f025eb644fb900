import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import {
  decodeText,
  describeIssue,
  InputError,
  lineInRecord,
  parseRecord,
  type RecordResult,
  readProblem,
  readRecords,
  repeatedKeys,
} from "@trust-boundary/contract";
import type { ParsedFile } from "./parsed.ts";

const REPEATED = "this key appears twice, and one would be lost. Merge the two, or remove one.";

function parsedFrom(entries: RecordResult[], file: string): ParsedFile {
  const parsed: ParsedFile = { values: [], problems: [] };
  for (const entry of entries) {
    if (!entry.ok) {
      parsed.problems.push({ file, line: entry.line, message: entry.message });
      continue;
    }
    for (const { path: keyPath, line } of repeatedKeys(entry)) {
      parsed.problems.push({ file, line, message: describeIssue({ path: keyPath, message: REPEATED }) });
    }
    parsed.values.push({ value: entry.value, lineOf: (keyPath) => lineInRecord(entry, keyPath) });
  }
  return parsed;
}

/** Parses a JSONL or JSON file a part at a time, into one value for each record. */
export async function* parseJsonParts(path: string, file: string): AsyncGenerator<ParsedFile> {
  // The rows of JSONL stand alone. In JSON, whatever follows a syntax error may be wrong only because of it.
  const stopsAtError = extname(path).toLowerCase() === ".json";
  for await (const batch of readRecords(path, file)) {
    const end = stopsAtError ? batch.findIndex(({ ok }) => !ok) + 1 : 0;
    yield parsedFrom(end > 0 ? batch.slice(0, end) : batch, file);
    if (end > 0) return;
  }
}

/** Parses a file that is one JSON value, or blank. */
export async function parseJson(path: string, file: string): Promise<ParsedFile> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError([readProblem(file, error)]);
  });
  const text = decodeText(bytes, file);
  return parsedFrom(text.trim() === "" ? [] : [parseRecord(text, 1)], file);
}
