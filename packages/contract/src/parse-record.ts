import { NOT_TEXT, NOT_TEXT_MESSAGE } from "./decode.ts";
import { exceededLimit, MAX_DEPTH, TOO_DEEP } from "./json-limits.ts";

/** A record of a JSON file, with the line that it starts on and its own text. */
export interface JsonRecord {
  ok: true;
  line: number;
  value: unknown;
  text: string;
}

export type RecordResult = JsonRecord | { ok: false; line: number; message: string };

/** Cuts a file's text into entries as it arrives. `last` marks the end of the file. */
export interface Splitter {
  push(text: string, last: boolean): RecordResult[];
}

/** The limit is in characters. Without it, one missing bracket would pull the rest of a file into memory. */
export const MAX_RECORD_LENGTH = 32 * 1024 * 1024;

const LIMIT_MESSAGES = { depth: TOO_DEEP, values: "holds over 2 million values. Split it into several records." };

export function tooLongProblem(line: number): RecordResult {
  return { ok: false, line, message: "this record is over 32 MiB. Look for a missing bracket, quote or line break." };
}

export function countLines(text: string, from = 0, to = text.length): number {
  const part = text.slice(from, to);
  let count = 0;
  for (let at = part.indexOf("\n"); at !== -1; at = part.indexOf("\n", at + 1)) count++;
  return count;
}

function likelyFix(text: string): string {
  const bare = text.replace(/(?<!\\)"(?:[^"\\]|\\.){0,10000}"/g, "0").trim();
  if (bare.startsWith("```")) return "Remove the Markdown fence.";
  if (/(^|[\s,{}[\]0])(#|\/[/*])/.test(bare)) return "JSON has no comments.";
  if (/,\s*([}\]])|\},$/.test(bare)) return "Remove the trailing comma.";
  if (/['\u201c\u201d]/.test(bare)) return "Use straight double quotes.";
  if (!bare.startsWith("{")) return "Each record must be one JSON object.";
  return bare.endsWith("}") ? "Check its quotes, commas and brackets." : "It looks cut short.";
}

/** Where the text stops being JSON, if that is before its end. */
function positionOfError(text: string): number | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    if (message.startsWith("Unexpected end")) return undefined;
    const position = Number(/ at position (\d+)(?: \(line.*)?$/.exec(message)?.[1] ?? 0);
    return position < text.length ? position : undefined;
  }
}

/** V8 gives no position for an unexpected token, so this looks for the shortest start of the text that has the error. */
function findError(text: string): number {
  let [low, high] = [0, text.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (positionOfError(text.slice(0, middle)) === undefined) low = middle;
    else high = middle;
  }
  return low;
}

function syntaxProblem(text: string, line: number, error: unknown): RecordResult {
  const notText = text.indexOf(NOT_TEXT);
  if (notText !== -1) return { ok: false, line: line + countLines(text, 0, notText), message: NOT_TEXT_MESSAGE };
  const said = (error as Error).message;
  const position = Number(/ at position (\d+)/.exec(said)?.[1] ?? (text.includes("\n") ? findError(text) : 0));
  // V8's message goes on to quote the input, and gives a position in the record instead of the file.
  const reason = said.replace(/( in JSON)? at position .*|, (\.\.\.)?".*/s, "").replace(/^".*/s, "Unexpected text");
  const message = `not valid JSON (${reason}). ${likelyFix(text)}`;
  return { ok: false, line: line + countLines(text, 0, Math.min(position, text.trimEnd().length)), message };
}

export function parseRecord(text: string, line: number): RecordResult {
  if (text.length > MAX_RECORD_LENGTH) return tooLongProblem(line);
  const exceeded = exceededLimit(text, MAX_DEPTH);
  if (exceeded) return { ok: false, line, message: `this record ${LIMIT_MESSAGES[exceeded]}` };
  try {
    return { ok: true, line, value: JSON.parse(text), text };
  } catch (error) {
    return syntaxProblem(text, line, error);
  }
}
