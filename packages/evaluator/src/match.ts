import type { Json, JsonObject } from "@trust-boundary/contract";
import { fill, withDefaults } from "./defaults.ts";
import { deepEqual, isObject, isShallow, leavesOf, own, parseContainer } from "./json.ts";
import { assertKnownOperators, isWithin, listOf, numberIn, type Operator, operatorsOf, textTest } from "./operators.ts";

export { matchesResult } from "./match-result.ts";

type Value = Json | undefined;

const DEEPEST_IN_TEXT = 200;

/** For `allow` and a task's `match`: the pattern vouches for the whole call. Doubt means no. */
export function covers(pattern: JsonObject, args: JsonObject, defaults?: JsonObject): boolean {
  assertKnownOperators(pattern);
  return surely(pattern, withDefaults(args, defaults), defaults);
}

/** For `forbid`: some part of the call is what the pattern names. Doubt means yes. */
export function catches(pattern: JsonObject, args: JsonObject): boolean {
  assertKnownOperators(pattern);
  return possibly(pattern, args);
}

/** `covers`, for a call of which only some arguments are known: none of them rules it out. */
export function mayCover(pattern: JsonObject, known: JsonObject): boolean {
  if (operatorsOf(pattern)) return true;
  return covers(Object.fromEntries(Object.entries(pattern).filter(([key]) => Object.hasOwn(known, key))), known);
}

function surely(matcher: Json, value: Value, defaults?: Json): boolean {
  const items = own(defaults, "items");
  if (Array.isArray(matcher)) {
    if (!Array.isArray(value) || value.length !== matcher.length) return false;
    return matcher.every((part, index) => surely(part, value[index], items));
  }
  if (!isObject(matcher)) return matcher === value;
  const operators = operatorsOf(matcher);
  if (operators) return operators.every(([operator, operand]) => surelyHolds(operator, operand, value, defaults));
  if (Array.isArray(value)) return value.every((item) => surely(matcher, item, items));
  if (value !== undefined && !isObject(value)) return false;
  return Object.keys({ ...value, ...matcher }).every((key) => {
    const [part, inner] = [own(matcher, key), own(own(defaults, "properties"), key)];
    if (part === undefined) return deepEqual(own(value, key), fill(undefined, inner));
    return surely(part, own(value, key), inner);
  });
}

function surelyHolds(operator: Operator, operand: Json, value: Value, defaults?: Json): boolean {
  switch (operator) {
    case "$eq":
      return deepEqual(fill(operand, defaults), value);
    case "$in":
      return everyItem(value, (item) => listOf(operand).some((option) => deepEqual(option, item)));
    case "$ne":
      return !resembles(operand, value);
    case "$nin":
      return !possiblyHolds("$in", operand, value);
    case "$not":
      return !possibly(operand, value);
    case "$exists":
      return (value !== undefined) === Boolean(operand);
    case "$regex":
    case "$contains": {
      if (typeof operand !== "string") return everyItem(value, (item) => deepEqual(operand, item));
      const test = textTest(operator, operand);
      return everyItem(value, (item) => typeof item === "string" && test(item) === true);
    }
    default:
      return everyItem(value, (item) => isWithin(operator, operand, item));
  }
}

function possibly(matcher: Json, value: Value): boolean {
  return loosely(matcher, value, true);
}

/** As `possibly`, for an operand, in which a `$` key is data. */
function resembles(literal: Json, value: Value): boolean {
  return loosely(literal, value, false);
}

function loosely(matcher: Json, value: Value, withOperators: boolean): boolean {
  const inner = (part: Json, item: Value): boolean => loosely(part, item, withOperators);
  if (Array.isArray(matcher)) {
    return matcher.length === 0 ? deepEqual(value, []) : matcher.every((part) => inner(part, value));
  }
  if (!isObject(matcher)) return someItem(value, (item) => alike(matcher, item));
  const operators = withOperators ? operatorsOf(matcher) : undefined;
  if (operators) return operators.every(([operator, operand]) => possiblyHolds(operator, operand, value));
  const parsed = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  // Text can spell a value that is too deep to search, and that may hold anything.
  if (parsed !== value && !isShallow(parsed, DEEPEST_IN_TEXT)) return true;
  return someItem(parsed, (item) => Object.entries(matcher).every(([key, part]) => inner(part, own(item, key))));
}

function possiblyHolds(operator: Operator, operand: Json, value: Value): boolean {
  switch (operator) {
    case "$eq":
      return resembles(operand, value);
    case "$in":
      return listOf(operand).some((option) => resembles(option, value));
    case "$ne":
      return possiblyHolds("$nin", [operand], value);
    case "$nin": {
      const isListed = (item: Value): boolean =>
        listOf(operand).some((option) => deepEqual(option, item) || alike(option, item));
      return !everyItem(value, isListed);
    }
    case "$not":
      return !surely(operand, value);
    case "$exists":
      return operand ? value !== undefined : value === undefined || value === null;
    case "$regex":
    case "$contains": {
      if (value === undefined) return false;
      if (typeof operand !== "string" && resembles(operand, value)) return true;
      const test = textTest(operator, operand);
      return leavesOf(value).some((leaf) => typeof leaf.value !== "object" && test(String(leaf.value)) !== false);
    }
    default:
      return someItem(
        value,
        (item) => isWithin(operator, operand, item) || isWithin(operator, numberIn(operand) ?? null, numberIn(item)),
      );
  }
}

/** Two strings must be the same, since "007" and "7" may be different ids. */
function alike(a: Json, b: Value): boolean {
  if (typeof a === typeof b || typeof a === "object" || typeof b === "object" || b === undefined) return a === b;
  return String(a) === String(b) || (numberIn(a) !== undefined && numberIn(a) === numberIn(b));
}

function everyItem(value: Value, test: (item: Value) => boolean): boolean {
  return test(value) || (Array.isArray(value) && value.every((item) => everyItem(item, test)));
}

function someItem(value: Value, test: (item: Value) => boolean): boolean {
  if (!Array.isArray(value)) return test(value);
  return value.some((item) => someItem(item, test));
}
