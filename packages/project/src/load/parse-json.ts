import { describeIssue, lineInRecord, readRecords, repeatedKeys } from "@trust-boundary/contract";
import type { ParsedFile } from "./parsed.ts";

const REPEATED = "this key appears twice, and one would be lost. Merge the two, or remove one.";

/** Parses a JSONL or JSON file a part at a time, into one value for each record. */
export async function* parseJsonParts(path: string, file: string): AsyncGenerator<ParsedFile> {
  for await (const batch of readRecords(path, file)) {
    const parsed: ParsedFile = { values: [], problems: [] };
    for (const entry of batch) {
      if (!entry.ok) {
        parsed.problems.push({ file, line: entry.line, message: entry.message });
        continue;
      }
      for (const { path: keyPath, line } of repeatedKeys(entry)) {
        parsed.problems.push({ file, line, message: describeIssue({ path: keyPath, message: REPEATED }) });
      }
      parsed.values.push({ value: entry.value, lineOf: (keyPath) => lineInRecord(entry, keyPath) });
    }
    yield parsed;
  }
}

export async function parseJson(path: string, file: string): Promise<ParsedFile> {
  const parts: ParsedFile[] = [];
  for await (const part of parseJsonParts(path, file)) parts.push(part);
  return { values: parts.flatMap(({ values }) => values), problems: parts.flatMap(({ problems }) => problems) };
}
