import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, listAt, own } from "@trust-boundary/evaluator";

/** One thing that a schema allows, with `$ref`, `allOf` and unions worked out at its own level. */
export interface Shape {
  type: string;
  schema: JsonObject;
  /** Every `pattern` that applies. */
  patterns: string[];
  /** The references followed on the way here from the root. */
  refs: string[];
}

/** Twice, so that a recursive branch can be taken once and still be finished. */
const MAX_VISITS_OF_A_REF = 2;
const MAX_SHAPES = 256;

const KEYWORDS_BY_TYPE = Object.entries({
  object: ["properties", "required", "additionalProperties", "patternProperties"],
  array: ["items", "prefixItems", "minItems"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
});

type Draft = Omit<Shape, "type">;

/** The alternatives that a schema allows, null last. There are none where recursion has gone far enough. */
export function shapesOf(schema: Json | undefined, root: JsonObject, refs: string[]): Shape[] {
  const shapes = expand({ schema: {}, patterns: [], refs }, schema, root).flatMap((draft) =>
    typesOf(draft.schema).map((type) => ({ ...draft, type })),
  );
  return [...shapes.filter((shape) => shape.type !== "null"), ...shapes.filter((shape) => shape.type === "null")];
}

export function numberAt(schema: JsonObject, key: string): number | undefined {
  const value = own(schema, key);
  return typeof value === "number" ? value : undefined;
}

export function propertiesOf(schema: JsonObject): JsonObject {
  return isObject(schema.properties) ? schema.properties : {};
}

/** The schema of an array's item, in a tuple of either draft or in a plain list. */
export function itemAt(schema: JsonObject, index: number): Json | undefined {
  return tupleOf(schema)[index] ?? (Array.isArray(schema.items) ? schema.additionalItems : schema.items);
}

export function tupleOf(schema: JsonObject): Json[] {
  return listAt(schema, Array.isArray(schema.items) ? "items" : "prefixItems");
}

export function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function expand(draft: Draft, schema: Json | undefined, root: JsonObject): Draft[] {
  if (schema === false || deepEqual(own(schema, "not"), {})) return [];
  if (!isObject(schema)) return [draft];
  const { $ref, allOf, anyOf, oneOf, pattern, ...rest } = schema;
  const patterns = typeof pattern === "string" ? [...draft.patterns, pattern] : draft.patterns;
  let drafts: Draft[] = [{ ...draft, schema: merge(draft.schema, rest), patterns }];
  if (typeof $ref === "string") {
    if (draft.refs.filter((seen) => seen === $ref).length >= MAX_VISITS_OF_A_REF) return [];
    drafts = drafts.flatMap((each) => expand({ ...each, refs: [...each.refs, $ref] }, resolve($ref, root), root));
  }
  const groups = [...(Array.isArray(allOf) ? allOf.map((part) => [part]) : []), anyOf, oneOf];
  for (const branches of groups) {
    if (!Array.isArray(branches) || branches.length === 0) continue;
    drafts = drafts.flatMap((each) => branches.flatMap((branch) => expand(each, branch, root))).slice(0, MAX_SHAPES);
  }
  return drafts;
}

/** A reference that is remote or broken allows anything. Nothing is ever fetched. */
function resolve(ref: string, root: JsonObject): Json | undefined {
  if (!/^#(\/|$)/.test(ref)) return undefined;
  let target: Json | undefined = root;
  for (const step of ref.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    const decoded = key.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
    target = Array.isArray(target) ? target[Number(key)] : (own(target, key) ?? own(target, decoded));
  }
  return target;
}

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const entries = Object.entries(b).map(([key, value]) => [key, both(key, own(a, key), value)]);
  return { ...a, ...Object.fromEntries(entries) };
}

/** The value of a keyword that two schemas both set. */
function both(keyword: string, a: Json | undefined, b: Json): Json {
  if (a === undefined) return b;
  if (typeof a === "number" && typeof b === "number") {
    if (keyword === "multipleOf") return a % b === 0 ? a : b % a === 0 ? b : a * b;
    return /^(min|exclusiveMin)/.test(keyword) ? Math.max(a, b) : Math.min(a, b);
  }
  if (keyword === "type") {
    const allows = (types: Json, type: Json): boolean =>
      [types].flat().some((each) => each === type || (each === "number" && type === "integer"));
    const shared = [a, b].flat().filter((type) => allows(a, type) && allows(b, type));
    return shared.length > 0 ? [...new Set(shared)] : b;
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    if (keyword === "required") return [...a, ...b];
    if (keyword === "enum") return a.filter((value) => b.some((other) => deepEqual(value, other)));
  }
  if (!isObject(a) || !isObject(b)) return keyword === "description" ? a : b;
  if (keyword === "items") return { allOf: [a, b] };
  if (keyword !== "properties") return b;
  const entries = Object.entries(b).map(([key, part]) => [
    key,
    Object.hasOwn(a, key) ? { allOf: [a[key], part] } : part,
  ]);
  return { ...a, ...Object.fromEntries(entries) };
}

function typesOf(schema: JsonObject): string[] {
  const fixed = schema.const === undefined ? listAt(schema, "enum") : [schema.const];
  const declared = [schema.type ?? []].flat().filter((type) => typeof type === "string");
  if (fixed.length > 0) return [...new Set(fixed.map(typeOf))];
  const implied = KEYWORDS_BY_TYPE.find(([, keywords]) => keywords.some((keyword) => Object.hasOwn(schema, keyword)));
  const types = declared.length > 0 ? declared : [implied?.[0] ?? "string"];
  return schema.nullable === true ? [...types, "null"] : types;
}
