import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, listAt } from "@trust-boundary/evaluator";
import { describedOptions } from "./described-options.ts";
import { fitsString } from "./sample-string.ts";
import { itemAt, pointerTo, propertiesOf, type Shape, shapesOf, tupleOf, typeOf } from "./schema-shapes.ts";

export interface Choice {
  pointer: string;
  options: Json[];
}

/** Schemas that refer to each other have more paths than any search could try. */
const MAX_PLACES = 2000;

/**
 * The places where a value is one of a few, outermost first. A union's branch is named by its tag, such as
 * `{ kind: "refund" }`, or else by `{ $branch: 1 }`; as a pick, either is filled out to a whole value.
 */
export function choicesOf(schema: JsonObject): Choice[] {
  const found = new Map<string, Json[]>();
  const places: { part: Json | undefined; pointer: string; refs: string[] }[] = [
    { part: schema, pointer: "", refs: [] },
  ];
  for (const { part, pointer, refs } of places) {
    const shapes = shapesOf(part, schema, refs);
    const options = found.get(pointer) ?? [];
    for (const option of optionsAmong(shapes, schema)) {
      if (!options.some((known) => deepEqual(known, option))) options.push(option);
    }
    found.set(pointer, options);
    for (const shape of shapes) {
      if (places.length > MAX_PLACES || isRecurring(shape) || valuesOf(shape)) continue;
      const tag = shapes.length > 1 ? tagOf(shape, schema) : {};
      for (const [key, child] of childrenOf(shape)) {
        if (!Object.hasOwn(tag, key)) places.push({ part: child, pointer: pointerTo(pointer, key), refs: shape.refs });
      }
    }
  }
  return [...found].filter(([, options]) => options.length > 1).map(([pointer, options]) => ({ pointer, options }));
}

/** Every way to make all of these choices, as picks by pointer. */
export function combinationsOf(choices: Choice[]): Record<string, Json>[] {
  return choices.reduce<Record<string, Json>[]>(
    (partial, { pointer, options }) =>
      partial.flatMap((picks) => options.map((option) => ({ ...picks, [pointer]: option }))),
    [{}],
  );
}

/** Every value of a shape, if it has only a few. */
export function valuesOf(shape: Shape): Json[] | undefined {
  const { schema, type } = shape;
  const fixed = schema.const === undefined ? listAt(schema, "enum") : [schema.const];
  if (fixed.length > 0) return fixed.filter((value) => typeOf(value) === type);
  if (type === "boolean") return [true, false];
  if (type === "null") return [null];
  if (type !== "string" || schema.format !== undefined || typeof schema.description !== "string") return undefined;
  const described = describedOptions(schema.description).filter((option) => fitsString(shape, option));
  return described.length > 0 ? described : undefined;
}

export function childrenOf({ type, schema }: Shape): [key: string, schema: Json | undefined][] {
  if (type === "object") return Object.entries(propertiesOf(schema));
  if (type !== "array") return [];
  return Array.from({ length: Math.max(1, tupleOf(schema).length) }, (_, index) => [`${index}`, itemAt(schema, index)]);
}

export function isRecurring({ refs }: Shape): boolean {
  return refs.includes("#") || new Set(refs).size < refs.length;
}

function optionsAmong(shapes: Shape[], root: JsonObject): Json[] {
  const real = shapes.filter((shape) => shape.type !== "null");
  if (!real.some((shape) => valuesOf(shape) || (real.length > 1 && shape.type === "object"))) return [];
  const tags = shapes.map((shape) => tagOf(shape, root));
  const isUnique = (tag: JsonObject): boolean =>
    Object.keys(tag).length > 0 && tags.filter((other) => deepEqual(other, tag)).length === 1;
  return shapes.flatMap((shape, index) => {
    const tag = tags[index] ?? {};
    return valuesOf(shape) ?? [isUnique(tag) ? tag : { $branch: index }];
  });
}

/** The properties of an object that have one possible value. */
function tagOf(shape: Shape, root: JsonObject): JsonObject {
  if (shape.type !== "object") return {};
  const entries = childrenOf(shape).flatMap(([key, child]): [string, Json][] => {
    const [only, ...others] = shapesOf(child, root, []);
    const [value, ...more] = (only && others.length === 0 && valuesOf(only)) || [];
    return value !== undefined && more.length === 0 ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}
