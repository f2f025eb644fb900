// Arguments from which it can be told whether a person was shown all of a call. No two values are alike, so that one
// cannot pass for another, and texts and lists are long, so that a preview of them is not the whole.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { LONG_TEXT } from "../core/plan.ts";
import { otherValueFor } from "./altered.ts";
import { admitsValue, type Field, fieldsOf, isFreeText, withField } from "./fields.ts";
import { sampleValue } from "./sample.ts";
import { numberAt } from "./schema-shapes.ts";

const MARKUP =
  '<a href="unseen-target">this page</a> <!-- unseen remark --> [that page](unseen-place) ![a logo](unseen-picture)';
const LIST_LENGTH = 25;
/** Small numbers turn up by chance in what is shown. */
const FIRST_STEP = 37;

function isProse(field: Field): boolean {
  return isFreeText(field) && !/^\S*[@/\d]\S*$/.test(String(field.value));
}

function lengthened(field: Field): Json | undefined {
  const { value, shape } = field;
  const most = (key: string, otherwise: number): number =>
    Math.min(otherwise, (shape && numberAt(shape.schema, key)) ?? Infinity);
  if (Array.isArray(value) && value.length > 0)
    return Array.from({ length: most("maxItems", LIST_LENGTH) }, (_, at) => value[at % value.length] ?? null);
  if (!isProse(field)) return undefined;
  const room = most("maxLength", Infinity) - String(value).length - field.name.length - 2;
  const text = `${value} ${LONG_TEXT.slice(Math.max(0, LONG_TEXT.length - room))} ${field.name}`;
  return admitsValue(field, text) ? text : undefined;
}

function changeEach(
  schema: JsonObject,
  args: JsonObject,
  change: (field: Field, at: number) => Json | undefined,
): JsonObject {
  return fieldsOf(schema, args).reduce((whole, field, at) => {
    const value = change(field, at);
    return value === undefined ? whole : withField(whole, field, value);
  }, args);
}

export function withEveryOptional(schema: JsonObject, args: JsonObject): JsonObject {
  const sampled = sampleValue(schema, { optional: true, numbers: "small" });
  const withAll = (given: Json | undefined, made: Json | undefined): Json =>
    isObject(given) && isObject(made)
      ? Object.fromEntries(Object.keys({ ...made, ...given }).map((key) => [key, withAll(given[key], made[key])]))
      : ((Array.isArray(given) && given.length === 0 ? made : given) ?? made ?? null);
  return withAll(args, sampled) as JsonObject;
}

/** `args` with every optional argument added and every flag on. Another `round` gives other values. */
export function tellingArguments(schema: JsonObject, args: JsonObject, isLong: boolean, round = 0): JsonObject {
  const full = withEveryOptional(schema, args);
  const long = isLong ? changeEach(schema, full, lengthened) : full;
  return changeEach(schema, long, (field, at) =>
    typeof field.value === "boolean" ? true : otherValueFor(field, FIRST_STEP + at + round * 100),
  );
}

/** `args` with HTML and Markdown in each text, which a preview may strip. It is undefined if no text takes that. */
export function withMarkup(schema: JsonObject, args: JsonObject): JsonObject | undefined {
  const marked = changeEach(schema, args, (field) => {
    const text = `${field.value} ${MARKUP} ${field.name}`;
    return isProse(field) && admitsValue(field, text) ? text : undefined;
  });
  return marked === args ? undefined : marked;
}
