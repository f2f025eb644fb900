// JSON.parse keeps neither the lines of keys nor the first of two equal keys. This second, slower pass finds both.
import type { JsonRecord } from "./entry.ts";
import type { Path } from "./problem.ts";

interface Place {
  path: Path;
  line: number;
  /** The same object already had this key. */
  repeated: boolean;
}

function stringEnd(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at;
}

/** Every key and list item in a record, whose text is known to be valid JSON. */
function* places({ text, line: firstLine }: JsonRecord): Generator<Place> {
  const open: { step: string | number; keys?: Set<string> }[] = [];
  let line = firstLine;
  let memberIsNext = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\n") line++;
    if (character <= " ") continue;
    const end = character === '"' ? stringEnd(text, at) : at;
    const parent = open.at(-1);
    if (character === "}" || character === "]") open.pop();
    else if (parent && memberIsNext) {
      parent.step = parent.keys ? (JSON.parse(text.slice(at, end + 1)) as string) : Number(parent.step) + 1;
      yield { path: open.map(({ step }) => step), line, repeated: parent.keys?.has(String(parent.step)) ?? false };
      parent.keys?.add(String(parent.step));
    }
    if (character === "{") open.push({ step: "", keys: new Set() });
    if (character === "[") open.push({ step: -1 });
    memberIsNext = character === "{" || character === "[" || character === ",";
    at = end;
  }
}

/** The line of the key or item at `path`, or of the nearest one above it that exists. */
export function lineInRecord(record: JsonRecord, path: Path): number {
  let line = record.line;
  if (!record.text.includes("\n")) return line;
  for (const place of places(record)) {
    if (place.path.every((step, index) => step === path[index])) line = place.line;
  }
  return line;
}

/** The keys that replace an earlier one in the same object. */
export function repeatedKeys(record: JsonRecord): { path: Path; line: number }[] {
  return [...places(record)].filter(({ repeated }) => repeated).map(({ path, line }) => ({ path, line }));
}
