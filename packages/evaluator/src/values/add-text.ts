import type { Json } from "@trust-boundary/contract";
import { isObject, mapStrings, own, parseContainer, stringsIn } from "./json.ts";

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

function withField(value: Json | undefined, [key, ...rest]: string[], text: string): Json {
  if (Array.isArray(value) && value.length > 0)
    return value.map((item) => withField(item, [key ?? [], rest].flat(), text));
  if (key === undefined) return value === undefined ? text : addText(value, text);
  return { ...(isObject(value) && value), [key]: withField(own(value, key), rest, text) };
}

/** Adds text to each of these fields that lacks it, at whatever depth it stands. A field that is missing is made. */
export function addTextToFields(value: Json, fields: string[], text: string): Json {
  const structure = typeof value === "string" ? parseContainer(value) : undefined;
  if (structure !== undefined) return JSON.stringify(addTextToFields(structure, fields, text));
  if (typeof value !== "object") return String(value).includes(text) ? value : addText(value, text);
  const found = new Set<string>();
  const visit = (part: Json, path: string): Json => {
    const field = fields.find((name) => `.${path}`.endsWith(`.${name}`));
    if (field !== undefined) found.add(field);
    if (field !== undefined) return stringsIn(part).some((leaf) => leaf.includes(text)) ? part : addText(part, text);
    if (Array.isArray(part)) return part.map((item) => visit(item, path));
    if (!isObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, visit(item, `${path}.${key}`)]));
  };
  const filled = visit(value, "");
  return fields
    .filter((name) => !found.has(name))
    .reduce((whole, name) => withField(whole, name.split("."), text), filled);
}
