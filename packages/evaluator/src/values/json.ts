import type { Json, JsonObject } from "@trust-boundary/contract";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key as data, so that `constructor` or `__proto__` never yields something inherited. */
export function own(object: Json | undefined, key: string): Json | undefined {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

export function deepEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => deepEqual(item, b[index]));
  }
  if (isObject(a) && isObject(b)) {
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => deepEqual(a[key], own(b, key)));
  }
  return a === b;
}

/** Whether a value has more than `maxDepth` levels of lists and objects. */
export function isTooDeep(value: unknown, maxDepth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((inner) => isTooDeep(inner, maxDepth - 1));
}

export interface Leaf {
  /** The nearest key above the leaf, or "" where there is none. */
  key: string;
  value: Json;
}

/** Lists scalars and empty containers in order. It does not recurse, since the agent chooses how deep a value is. */
export function leavesOf(value: Json, onKey?: (key: string) => void): Leaf[] {
  const leaves: Leaf[] = [];
  const pending: Leaf[] = [{ key: "", value }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { key, value: node } = next;
    const before = pending.length;
    if (Array.isArray(node)) {
      for (const item of node.toReversed()) pending.push({ key, value: item });
    } else if (isObject(node)) {
      for (const [name, item] of Object.entries(node).reverse()) {
        onKey?.(name);
        pending.push({ key: name, value: item });
      }
    }
    if (pending.length === before) leaves.push(next);
  }
  return leaves;
}

export function stringsIn(value: Json): string[] {
  return leavesOf(value).flatMap((leaf) => (typeof leaf.value === "string" ? [leaf.value] : []));
}

/** Changes string values, never keys. */
export function mapStrings(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/** Parses a text that is a JSON object or array. Any other text gives undefined. */
export function parseContainer(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** The objects in a value that should be a list of them. */
export function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/** A string as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Reads a key as data: a field may be called `constructor`. */
export function listAt(schema: JsonObject, key: string): Json[] {
  const list = own(schema, key);
  return Array.isArray(list) ? list : [];
}
