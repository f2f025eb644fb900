// Writes an argument's value as it would stand in a sentence.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { joinWithAnd, spell, wordsOf } from "./words.ts";

/** One word, address or path, or a name such as "New York". Any other text needs quotes to show where it ends. */
const PLAIN = /^(?:[\p{L}\p{N}#@/~](?:[^\s"',;]*[\p{L}\p{N}/])?|\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){1,2})$/u;
/** Without quotes, this text would read as another type of value. */
const OTHER_TYPE = /^(?:[\d.]+|true|false|null|none|empty)$/i;

export function isPlain(value: Json): boolean {
  return typeof value === "number" || (typeof value === "string" && PLAIN.test(value) && !OTHER_TYPE.test(value));
}

export function showValue(value: Json): string {
  if (typeof value === "string") return isPlain(value) ? value : value.includes('"') ? `“${value}”` : `"${value}"`;
  if (value === null) return "none";
  if (typeof value !== "object") return String(value);
  const parts = Array.isArray(value) ? value.map(showValue) : Object.entries(value).map(showArgument);
  if (parts.length === 0) return "empty";
  return isObject(value) ? `(${parts.join(", ")})` : joinWithAnd(parts);
}

export function showArgument([key, value]: [string, Json]): string {
  return `${spell(wordsOf(key)) || key}${typeof value === "boolean" ? " set to" : ""} ${showValue(value)}`;
}
