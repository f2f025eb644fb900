import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, listAt, own } from "../values/json.ts";

/** A recursive schema has defaults at every depth. Those left out only make a call harder to cover. */
const MAX_VISITS_OF_A_REF = 2;
const MAX_REFS_ON_A_PATH = 6;

/** Cuts a JSON Schema down to `properties`, `items` and `default`. */
export function defaultsOf(schema: JsonObject): JsonObject | undefined {
  return extractDefaults(schema, schema, []);
}

export function withDefaults(args: JsonObject, defaults?: JsonObject): JsonObject {
  const filled = fillDefaults(args, defaults);
  return isObject(filled) ? filled : args;
}

/** Fills in a value's defaults at every depth. A missing value becomes its own default. */
export function fillDefaults(given: Json | undefined, defaults: Json | undefined): Json | undefined {
  if (defaults === undefined) return given;
  const value = given === undefined ? own(defaults, "default") : given;
  if (Array.isArray(value)) return value.map((item) => fillDefaults(item, own(defaults, "items")) ?? null);
  const properties = own(defaults, "properties");
  if (!isObject(value) || !isObject(properties)) return value;
  const keys = new Set([...Object.keys(value), ...Object.keys(properties)]);
  return objectOf([...keys].map((key) => [key, fillDefaults(own(value, key), own(properties, key))]));
}

function extractDefaults(schema: Json | undefined, root: JsonObject, refs: string[]): JsonObject | undefined {
  if (!isObject(schema)) return undefined;
  const inner = (part: Json | undefined): JsonObject | undefined => extractDefaults(part, root, refs);
  const properties = own(schema, "properties");
  const parts = [
    defaultsNode(
      own(schema, "default"),
      own(schema, "prefixItems") === undefined ? inner(own(schema, "items")) : undefined,
      isObject(properties) ? Object.entries(properties).map(([key, part]) => [key, inner(part)]) : [],
    ),
    followRef(own(schema, "$ref"), root, refs),
    ...listAt(schema, "allOf").map(inner),
    ...["anyOf", "oneOf"].map((key) => mergeDefaults(listAt(schema, key).filter(holdsValues).map(inner), true)),
  ];
  const whole = mergeDefaults(parts, false);
  const declared = own(schema, "default");
  return declared === undefined ? whole : { ...whole, default: declared };
}

function followRef(ref: Json | undefined, root: JsonObject, refs: string[]): JsonObject | undefined {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref) || refs.length >= MAX_REFS_ON_A_PATH) return undefined;
  if (refs.filter((seen) => seen === ref).length >= MAX_VISITS_OF_A_REF) return undefined;
  let target: Json | undefined = root;
  for (const step of ref.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    target = Array.isArray(target) ? target[Number(key)] : own(target, key);
  }
  return extractDefaults(target, root, [...refs, ref]);
}

/** Keeps the defaults that no part contradicts. With `unanimous`, as for a union, every part must have them. */
function mergeDefaults(all: (Json | undefined)[], unanimous: boolean): JsonObject | undefined {
  const parts = all.filter(isObject);
  if (unanimous && parts.length < all.length) return undefined;
  if (parts.length <= 1) return parts[0];
  const at = (key: string): (Json | undefined)[] => parts.map((part) => own(part, key));
  const values = at("default").filter((value) => unanimous || value !== undefined);
  const properties = at("properties");
  const keys = new Set(properties.filter(isObject).flatMap((part) => Object.keys(part)));
  const named = (key: string): (Json | undefined)[] => properties.map((part) => own(part, key));
  return defaultsNode(
    values.every((value) => deepEqual(value, values[0])) ? values[0] : undefined,
    mergeDefaults(at("items"), unanimous),
    [...keys].map((key) => [key, mergeDefaults(named(key), unanimous)]),
  );
}

type Entries = [string, Json | undefined][];

function defaultsNode(
  value: Json | undefined,
  items: JsonObject | undefined,
  properties: Entries,
): JsonObject | undefined {
  const unlessEmpty = (object: JsonObject): JsonObject | undefined => (Object.keys(object).length ? object : undefined);
  return unlessEmpty(
    objectOf(Object.entries({ properties: unlessEmpty(objectOf(properties)), items, default: value })),
  );
}

function objectOf(entries: Entries): JsonObject {
  return Object.fromEntries(entries.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}

/** Returns false for the branches that zod adds to say "nullable" and "optional". */
function holdsValues(branch: Json): boolean {
  return own(branch, "type") !== "null" && !deepEqual(own(branch, "not"), {});
}
