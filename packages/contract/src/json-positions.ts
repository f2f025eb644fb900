// JSON.parse keeps neither the lines of keys nor the first of two equal keys. This second, slower pass finds both.
import { stringEnd } from "./json-limits.ts";
import type { JsonRecord } from "./parse-record.ts";
import { MAX_ISSUES, type Path } from "./problem.ts";

interface Position {
  /** The pass reuses this array, so that a position costs the same at any depth. */
  path: Path;
  line: number;
  /** Whether the same object already had this key. */
  repeated: boolean;
}

/** Yields every key and list item in a record, whose text is known to be valid JSON. */
function* positions({ text, line: firstLine }: JsonRecord): Generator<Position> {
  const open: (Set<string> | "list")[] = [];
  const path: Path = [];
  let line = firstLine;
  let memberIsNext = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\n") line++;
    if (character <= " ") continue;
    const end = character === '"' ? stringEnd(text, at) : at;
    const parent = open.at(-1);
    if (character === "}" || character === "]") {
      open.pop();
      path.pop();
    } else if (parent === "list" && memberIsNext) {
      path.push(Number(path.pop()) + 1);
      yield { path, line, repeated: false };
    } else if (parent instanceof Set && memberIsNext) {
      const key = JSON.parse(text.slice(at, end + 1)) as string;
      path[path.length - 1] = key;
      yield { path, line, repeated: parent.has(key) };
      parent.add(key);
    }
    if (character === "{" || character === "[") {
      open.push(character === "{" ? new Set() : "list");
      path.push(-1);
    }
    memberIsNext = character === "{" || character === "[" || character === ",";
    at = end;
  }
}

/** Finds the line of the key or item at `path`, or of its nearest ancestor that exists. */
export function lineInRecord(record: JsonRecord, path: Path): number {
  let line = record.line;
  if (!record.text.includes("\n")) return line;
  for (const position of positions(record)) {
    if (position.path.every((step, index) => step === path[index])) line = position.line;
  }
  return line;
}

/** Lists the keys that replace an earlier one in the same object. */
export function repeatedKeys(record: JsonRecord): { path: Path; line: number }[] {
  const found: { path: Path; line: number }[] = [];
  for (const { path, line, repeated } of positions(record)) {
    if (repeated) found.push({ path: [...path], line });
    if (found.length === MAX_ISSUES) break;
  }
  return found;
}
