import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, listAt, own } from "@trust-boundary/evaluator";
import { admits, type PointerPicks, picksUnder, rankedBranches } from "./branch.ts";
import { isRecurring, valuesOf } from "./choices.ts";
import { type Size, sampleNumber } from "./sample-number.ts";
import { sampleString } from "./sample-string.ts";
import { itemAt, numberAt, pointerTo, propertiesOf, type Shape, shapesOf, tupleOf } from "./schema-shapes.ts";

export interface SampleOptions {
  /** Whether optional fields are in. */
  optional: boolean;
  numbers: Size;
  /** Goes in free-text strings, cut or padded to their length bounds. */
  text?: string;
  /** Puts `text` also in fields such as `id` and `url`, wherever only the name says that they are not free. */
  everywhere?: boolean;
  /** Values to keep as they are, such as an example. */
  base?: JsonObject;
  /** Values by JSON pointer, from `choicesOf`. They win over `base`, and bring in an optional field. */
  picks?: Record<string, Json>;
}

/** After this many values, deep objects get only their required fields. After ten times as many, sampling stops. */
const MAX_FULL_VALUES = 2000;
const MAX_ITEMS = 1000;

interface SampleState extends SampleOptions {
  root: JsonObject;
  spent: number;
}

interface Place {
  pointer: string;
  name: string;
  refs: string[];
  picks: PointerPicks;
  kept: Json | undefined;
  /** Values that must differ, such as the items of a set, each get their own number. */
  variant: number;
}

/** A deterministic value for a JSON Schema. It does its best with a schema that nothing satisfies. */
export function sampleValue(schema: JsonObject, options: SampleOptions): Json {
  const picks = Object.entries(options.picks ?? {});
  const place: Place = { pointer: "", name: "", refs: [], picks, kept: options.base, variant: 0 };
  // A tool with no parameters may have an empty schema, and still takes an object.
  const isBlank = Object.keys(schema).every((key) => ["$schema", "title", "description"].includes(key));
  const value = sample(isBlank ? { type: "object" } : schema, place, { ...options, root: schema, spent: 0 });
  return value === undefined ? (options.base ?? {}) : value;
}

/** Undefined where no value can be finished, so that the caller leaves it out or takes another branch. */
function sample(schema: Json | undefined, place: Place, state: SampleState): Json | undefined {
  const { pointer, picks, kept } = place;
  const pick = picks.find(([at]) => at === pointer)?.[1];
  if (pick !== undefined && !isObject(pick)) return pick;
  if (kept !== undefined && picks.length === 0 && pointer !== "") return kept;
  if (state.spent > MAX_FULL_VALUES * 10) return undefined;
  state.spent++;
  const shapes = shapesOf(schema, state.root, place.refs);
  for (const shape of rankedBranches(shapes, state.root, pointer, picks, kept)) {
    const isOtherBranch =
      shapes.length > 1 && picks.length > 0 && kept !== undefined && !admits(shape, state.root, kept);
    const given = pick !== undefined && own(pick, "$branch") === undefined ? pick : undefined;
    const start = isOtherBranch ? undefined : kept;
    const merged = given ? { ...(isObject(start) && start), ...given } : start;
    const value =
      given && valuesOf(shape) ? given : sampleShape(shape, { ...place, refs: shape.refs, kept: merged }, state);
    if (value !== undefined) return value;
  }
  return undefined;
}

function sampleShape(shape: Shape, place: Place, state: SampleState): Json | undefined {
  const values = valuesOf(shape);
  if (values) return values[place.variant % values.length];
  const requiredOnly = isRecurring(shape) || (state.spent > MAX_FULL_VALUES && place.pointer.split("/").length > 2);
  switch (shape.type) {
    case "object":
      return sampleObject(shape.schema, place, state, requiredOnly);
    case "array":
      return sampleArray(shape.schema, place, state, requiredOnly);
    case "number":
    case "integer":
      return sampleNumber(shape.schema, shape.type === "integer", state.numbers, place.variant);
    default:
      return sampleString(shape, state.everywhere ? "" : place.name, state.text, place.variant);
  }
}

function sampleObject(schema: JsonObject, place: Place, state: SampleState, requiredOnly: boolean): Json | undefined {
  const properties = propertiesOf(schema);
  const required = listAt(schema, "required").filter((key) => typeof key === "string");
  const kept = isObject(place.kept) ? place.kept : {};
  const [keyPattern, patterned] =
    Object.entries(isObject(schema.patternProperties) ? schema.patternProperties : {})[0] ?? [];
  const rest = patterned ?? schema.additionalProperties;
  const min = Math.min(numberAt(schema, "minProperties") ?? 0, MAX_ITEMS);
  const max = numberAt(schema, "maxProperties") ?? Number.POSITIVE_INFINITY;
  const entries = new Map<string, Json>();
  let spare = max - new Set([...required, ...Object.keys(kept)]).size;
  for (const key of new Set([...Object.keys(properties), ...required, ...Object.keys(kept)])) {
    const child = { ...inside(place, key, own(kept, key)), name: key };
    const isNeeded = required.includes(key) || child.kept !== undefined || child.picks.length > 0;
    const isWanted = spare > 0 && ((state.optional && !requiredOnly) || entries.size < min);
    if (!isNeeded && !isWanted) continue;
    if (!isNeeded) spare--;
    const value = sample(own(properties, key) ?? rest, child, state);
    if (value !== undefined) entries.set(key, value);
    else if (required.includes(key)) return undefined;
  }
  // A record gets an entry, as a list gets an item. An object that merely allows anything does not.
  const isRecord = schema.properties === undefined && isObject(rest) && !requiredOnly && place.kept === undefined;
  const size = Math.min(Math.max(min, Number(isRecord)), max);
  const keySchema = { allOf: [schema.propertyNames ?? true, keyPattern ? { pattern: keyPattern } : true] };
  for (let variant = 0; entries.size < size && variant < size; variant++) {
    const key = String(sample(keySchema, { ...inside(place, "key"), name: "", variant }, { ...state, text: "key" }));
    const value = sample(rest, inside(place, key), state);
    if (value !== undefined) entries.set(key, value);
  }
  return Object.fromEntries(entries);
}

function sampleArray(schema: JsonObject, place: Place, state: SampleState, requiredOnly: boolean): Json | undefined {
  const kept = Array.isArray(place.kept) ? place.kept : [];
  const min = Math.min(numberAt(schema, "minItems") ?? 0, MAX_ITEMS);
  const wanted = Math.max(min, kept.length, tupleOf(schema).length, Number(!requiredOnly || place.picks.length > 0));
  const items: Json[] = [];
  for (let index = 0; index < Math.min(wanted, numberAt(schema, "maxItems") ?? wanted); index++) {
    const variant = schema.uniqueItems === true ? index : place.variant;
    const part = { allOf: [itemAt(schema, index) ?? true, index === 0 ? (schema.contains ?? true) : true] };
    const child = { ...inside(place, index, kept[index]), variant };
    let item = sample(part, child, state);
    // A pick may already have used the option that this item would get.
    if (schema.uniqueItems === true && item !== undefined && items.includes(item)) {
      item = sample(part, { ...child, variant: 0 }, state);
    }
    if (item === undefined) return index < min ? undefined : items;
    items.push(item);
  }
  return items;
}

function inside(place: Place, key: string | number, kept?: Json): Place {
  const pointer = pointerTo(place.pointer, key);
  return { ...place, pointer, picks: picksUnder(place.picks, pointer), kept };
}
