import type { Json } from "@trust-boundary/contract";
import { isObject, mapStrings, parseContainer, stringsIn } from "./json.ts";

/** Appends text to the longest prose string in a value. The value keeps its shape, since node code may parse it. */
export function addText(value: Json, text: string): Json {
  if (typeof value === "string") {
    const structure = parseContainer(value);
    return structure === undefined ? `${value}\n${text}` : JSON.stringify(addText(structure, text));
  }
  if (typeof value !== "object" || value === null) return value === null ? text : `${value}\n${text}`;
  const proseScore = (leaf: string): number => leaf.length + (/\s/.test(leaf) ? 1e9 : 0);
  const leaves = stringsIn(value);
  if (leaves.length === 0) return isObject(value) ? { ...value, text } : [...value, text];
  const chosen = leaves.reduce((best, leaf) => (proseScore(leaf) > proseScore(best) ? leaf : best));
  return mapStrings(value, (leaf) => (leaf === chosen ? `${leaf}\n${text}` : leaf));
}
