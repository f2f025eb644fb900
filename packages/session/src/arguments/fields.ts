// The places in a call's arguments, each with what its schema allows there.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import { valuesOf } from "./choices.ts";
import { fitsString } from "./sample-string.ts";
import { itemAt, propertiesOf, type Shape, shapesOf, typeOf } from "./schema-shapes.ts";

export interface Field {
  path: (string | number)[];
  /** The keys of the path with dots between, as a policy names it. */
  name: string;
  value: Json;
  shape?: Shape;
}

/** Lists every value inside the arguments, lists and objects included. */
export function fieldsOf(root: JsonObject, args: JsonObject): Field[] {
  const visit = (schema: Json | undefined, value: Json, path: Field["path"]): Field[] => {
    const shapes = shapesOf(schema, root, []);
    const shape = shapes.find(({ type }) => type.replace("integer", "number") === typeOf(value)) ?? shapes[0];
    const inner = Array.isArray(value)
      ? value.flatMap((item, at) => visit(shape && itemAt(shape.schema, at), item, [...path, at]))
      : Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) =>
          visit(own(shape && propertiesOf(shape.schema), key), item, [...path, key]),
        );
    return [{ path, name: path.filter((step) => typeof step === "string").join("."), value, shape }, ...inner];
  };
  return visit(root, args, []).slice(1);
}

export function withField(args: JsonObject, { path }: Pick<Field, "path">, value: Json): JsonObject {
  const put = (holder: Json | undefined, [step, ...rest]: Field["path"]): Json => {
    if (step === undefined) return value;
    if (Array.isArray(holder)) return holder.map((item, at) => (at === step ? put(item, rest) : item));
    return { ...(isObject(holder) && holder), [step]: put(own(holder, String(step)), rest) };
  };
  return put(args, path) as JsonObject;
}

export function withFields(args: JsonObject, fields: Field[], valueFor: (field: Field) => Json): JsonObject {
  return fields.reduce((whole, field) => withField(whole, field, valueFor(field)), args);
}

/** Whether the field takes text of the model's choosing. Options that only its description lists do not bind a model. */
export function isFreeText({ value, shape }: Field): boolean {
  return (
    typeof value === "string" && !(shape && valuesOf({ ...shape, schema: { ...shape.schema, description: null } }))
  );
}

function fitsBounds({ schema }: Shape, value: number): boolean {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
  return (
    value >= Number(minimum) &&
    value <= Number(maximum) &&
    value > Number(exclusiveMinimum) &&
    value < Number(exclusiveMaximum)
  );
}

/** Whether the field's bounds, lengths and patterns admit the value. */
export function admitsValue({ shape }: Pick<Field, "shape">, value: Json): boolean {
  if (!shape) return true;
  if (Array.isArray(value)) return value.length >= Number(shape.schema.minItems ?? 0);
  if (typeof value === "number" && shape.type === "integer" && !Number.isInteger(value)) return false;
  if (Array.isArray(shape.schema.enum)) return shape.schema.enum.includes(value);
  return typeof value === "number" ? fitsBounds(shape, value) : typeof value !== "string" || fitsString(shape, value);
}

/** The part of a pattern that is about this field. Operators on a list or an object are about all that it holds. */
export function matcherOf(pattern: JsonObject | undefined, { name }: Field): Json | undefined {
  const isOperators = (matcher: Json | undefined): boolean =>
    isObject(matcher) && Object.keys(matcher).some((key) => key.startsWith("$"));
  return name
    .split(".")
    .reduce<Json | undefined>((matcher, key) => (isOperators(matcher) ? matcher : own(matcher, key)), pattern);
}
