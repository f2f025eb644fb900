import { describeIssue, lineInRecord, readRecords, repeatedKeys } from "@trust-boundary/contract";
import type { Parsed } from "./source.ts";

const REPEATED = "this key appears twice, and one would be lost. Merge the two, or remove one.";

/** One source for each record of a JSONL or JSON file. */
export async function parseJson(path: string, file: string): Promise<Parsed> {
  const parsed: Parsed = { sources: [], problems: [] };
  for await (const batch of readRecords(path, file)) {
    for (const entry of batch) {
      if (!entry.ok) {
        parsed.problems.push({ file, line: entry.line, message: entry.message });
        continue;
      }
      for (const { path: keyPath, line } of repeatedKeys(entry)) {
        parsed.problems.push({ file, line, message: describeIssue({ path: keyPath, message: REPEATED }) });
      }
      parsed.sources.push({ value: entry.value, lineOf: (keyPath) => lineInRecord(entry, keyPath) });
    }
  }
  return parsed;
}
