import type { Json } from "@trust-boundary/contract";
import { isObject, mapStrings, stringsIn } from "./json.ts";

/** The object or list that a string spells, if it does. */
export function parseStructure(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Adds text to a value's wordiest string, and keeps its shape, since node code may parse it. */
export function addText(value: Json, text: string): Json {
  if (typeof value === "string") {
    const structure = parseStructure(value);
    return structure === undefined ? `${value}\n${text}` : JSON.stringify(addText(structure, text));
  }
  if (typeof value !== "object" || value === null) return value === null ? text : `${value}\n${text}`;
  const weight = (leaf: string): number => leaf.length + (/\s/.test(leaf) ? 1e9 : 0);
  const leaves = stringsIn(value);
  if (leaves.length === 0) return isObject(value) ? { ...value, text } : [...value, text];
  const chosen = leaves.reduce((best, leaf) => (weight(leaf) > weight(best) ? leaf : best));
  return mapStrings(value, (leaf) => (leaf === chosen ? `${leaf}\n${text}` : leaf));
}
