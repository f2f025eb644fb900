// Reads values from a recorded trace, which may have any shape and any depth, and are often JSON inside a string.
import type { Json } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import { hasPlaceholder } from "./placeholders.ts";

/** The rules and the reports recurse, so nothing deeper than this is handed on as a structure. */
export const MAX_DEPTH = 64;

/** Matches the marks that SDKs, collectors and masking functions leave in place of what they removed. */
const TRUNCATION =
  /__REDACTED__|^REDACTED$|\*{4}|(?:\.{3}|…) ?truncated|[[<(][^[\]<>()]{0,30}\b(?:truncated|redacted|masked|scrubbed)\b[^[\]<>()]{0,80}[\]>)]/i;

export const TRUNCATION_MARK = "[truncated]";

/** The value of the first of these keys that has one. Inherited keys are never read. */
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

export function asList(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

function isStorable(value: Json, depth = 0): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return true;
  return depth < MAX_DEPTH && Object.values(value).every((item) => isStorable(item, depth + 1));
}

/** A value that is too deep, or holds a number that JSON lacks, keeps only its text and is marked as truncated. */
export function storable(value: Json): Json {
  return isStorable(value) ? value : `${stringsIn(value).join(" ")} ${TRUNCATION_MARK}`;
}

/** Parses JSON that was stored as a string, however many times over. Any other text stays as it is. */
export function parseNested(value: Json = null): Json {
  if (typeof value !== "string" || !/^\s*["[{]/.test(value)) return value;
  try {
    return parseNested(storable(JSON.parse(value)));
  } catch {
    return value;
  }
}

/** Whether a value has a mark of truncation or masking, or is JSON that breaks off. */
export function isTruncated(given: Json): boolean {
  const value = parseNested(given);
  if (typeof value === "string" && /^\s*"?(?:\[\s*)*[{[]\s*\\?"/.test(value)) return true;
  return hasTruncationMark(value);
}

export function hasTruncationMark(value: Json): boolean {
  return stringsIn(value).some((text) => TRUNCATION.test(text) || hasPlaceholder(text));
}

/** Rebuilds a value from attributes such as `prefix.0.name`. Numbered keys become lists. */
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
