// Reading values that nobody vouches for: of any shape, of any depth, and often JSON inside a string.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";

/** The rules and the reports recurse, so nothing deeper than this is handed on as a structure. */
export const MAX_DEPTH = 64;

/** What SDKs, collectors and masking functions leave in place of what they cut. */
const CUT =
  /__REDACTED__|^REDACTED$|\*{4}|(?:\.{3}|…) ?truncated|[[<(][^[\]<>()]{0,30}\b(?:truncated|redacted|masked|scrubbed)\b[^[\]<>()]{0,80}[\]>)]/i;

export const CUT_MARK = "[truncated]";

/** The first of these keys that has a value. Inherited keys are never read. */
export function field(value: unknown, ...keys: string[]): Json | undefined {
  if (!isObject(value)) return undefined;
  const key = keys.find((name) => Object.hasOwn(value, name) && value[name] !== null);
  return key === undefined ? undefined : value[key];
}

export function textIn(value: unknown, ...keys: string[]): string | undefined {
  return keys
    .map((key) => field(value, key))
    .find((found): found is string => typeof found === "string" && found !== "");
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

function isWritable(value: Json, depth = 0): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return true;
  return depth < MAX_DEPTH && Object.values(value).every((item) => isWritable(item, depth + 1));
}

/** A value that could not be written and read back keeps only its text, and counts as cut. */
export function bounded(value: Json): Json {
  return isWritable(value) ? value : `${stringsIn(value).join(" ")} ${CUT_MARK}`;
}

/** Opens JSON that was stored as a string, however often. Any other text stays as it is. */
export function opened(value: Json): Json {
  if (typeof value !== "string" || !/^\s*["[{]/.test(value)) return value;
  try {
    return opened(bounded(JSON.parse(value)));
  } catch {
    return value;
  }
}

/** It has a mark of cutting or masking, or is JSON that breaks off. */
export function isCut(given: Json): boolean {
  const value = opened(given);
  if (typeof value === "string" && /^\s*"?(?:\[\s*)*[{[]\s*\\?"/.test(value)) return true;
  return hasCutMark(value);
}

function hasCutMark(value: Json): boolean {
  return stringsIn(value).some((text) => CUT.test(text));
}

export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export interface Arguments {
  args: JsonObject;
  /** Present when `args` is not all of them: the text that there was. */
  partial?: string;
}

/** The members of an object's text that come before the place where it breaks off. */
function leadingMembers(text: string): Json {
  let [depth, lastComma, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (inString && character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if ("[{".includes(character)) depth++;
    else if ("]}".includes(character)) depth--;
    else if (character === "," && depth === 1) lastComma = at;
  }
  return opened(`${text.slice(0, lastComma)}}`);
}

export function argumentsFrom(given: Json | undefined): Arguments {
  if (given === undefined) return { args: {}, partial: "" };
  const value = opened(given);
  const known = typeof value === "string" ? leadingMembers(value) : value;
  const members = isObject(known) ? Object.entries(known) : [];
  const args = Object.fromEntries(members.filter(([, member]) => !hasCutMark(member)));
  // Bare text may be a tool's one argument, but under which name is not recorded.
  return isObject(value) && Object.keys(args).length === members.length ? { args } : { args, partial: asText(value) };
}

/** Puts `prefix.0.name` and its like together again. Numbered steps become lists. */
export function unflatten(attributes: Map<string, Json>, prefix: string): Json | undefined {
  const entries = [...attributes].flatMap(([key, value]): Flat[] =>
    key.startsWith(`${prefix}.`) ? [[key.slice(prefix.length + 1).split(".", MAX_DEPTH), value]] : [],
  );
  return entries.length > 0 ? nest(entries) : undefined;
}

type Flat = [path: string[], value: Json];

function nest(entries: Flat[]): Json {
  const groups = new Map<string, Flat[]>();
  for (const [[step, ...rest], value] of entries) {
    if (step === undefined) return value;
    groups.set(step, groups.get(step) ?? []);
    groups.get(step)?.push([rest, value]);
  }
  const nested = [...groups].map(([step, inner]): [string, Json] => [step, nest(inner)]);
  if (!nested.every(([step]) => /^\d+$/.test(step))) return Object.fromEntries(nested);
  return nested.sort(([a], [b]) => Number(a) - Number(b)).map(([, value]) => value);
}
