import { describeIssue, lineInRecord, readRecords, repeatedKeys } from "@trust-boundary/contract";
import type { Parsed } from "./source.ts";

const REPEATED = "this key appears twice, and one would be lost. Merge the two, or remove one.";

/** One source for each record of a JSONL or JSON file, a part of the file at a time. */
export async function* parseJsonParts(path: string, file: string): AsyncGenerator<Parsed> {
  for await (const batch of readRecords(path, file)) {
    const parsed: Parsed = { values: [], problems: [] };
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

export async function parseJson(path: string, file: string): Promise<Parsed> {
  const parts: Parsed[] = [];
  for await (const part of parseJsonParts(path, file)) parts.push(part);
  return { values: parts.flatMap(({ values }) => values), problems: parts.flatMap(({ problems }) => problems) };
}
