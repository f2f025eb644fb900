// Patterns are matched in two directions, so that an unclear case always counts against the agent. A pattern that
// permits a call must surely match all of it. A pattern that forbids one need only possibly match a part.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, isTooDeep, leavesOf, own, parseContainer } from "../values/json.ts";
import { fillDefaults, withDefaults } from "./defaults.ts";
import { assertKnownOperators, isWithin, listOf, numberIn, type Operator, operatorsOf, textTest } from "./operators.ts";

export { matchesResult } from "./match-result.ts";

type Value = Json | undefined;

const MAX_DEPTH_IN_TEXT = 200;

/** Whether an `allow`, or a task's `match`, permits the whole call. An unclear case is not covered. */
export function covers(pattern: JsonObject, args: JsonObject, defaults?: JsonObject): boolean {
  assertKnownOperators(pattern);
  return surelyMatches(pattern, withDefaults(args, defaults), defaults);
}

/** Whether some part of the call fits a `forbid` pattern. An unclear case fits. */
export function fitsForbidden(pattern: JsonObject, args: JsonObject): boolean {
  assertKnownOperators(pattern);
  return possiblyMatches(pattern, args);
}

/** Like `covers`, for a call of which only some arguments are known. It holds if none of those rules the call out. */
export function mayCover(pattern: JsonObject, known: JsonObject): boolean {
  if (operatorsOf(pattern)) return true;
  return covers(Object.fromEntries(Object.entries(pattern).filter(([key]) => Object.hasOwn(known, key))), known);
}

function surelyMatches(matcher: Json, value: Value, defaults?: Json): boolean {
  const items = own(defaults, "items");
  if (Array.isArray(matcher)) {
    if (!Array.isArray(value) || value.length !== matcher.length) return false;
    return matcher.every((part, index) => surelyMatches(part, value[index], items));
  }
  if (!isObject(matcher)) return matcher === value;
  const operators = operatorsOf(matcher);
  if (operators) return operators.every(([operator, operand]) => surelyHolds(operator, operand, value, defaults));
  if (Array.isArray(value)) return value.every((item) => surelyMatches(matcher, item, items));
  if (value !== undefined && !isObject(value)) return false;
  return Object.keys({ ...value, ...matcher }).every((key) => {
    const [part, inner] = [own(matcher, key), own(own(defaults, "properties"), key)];
    if (part === undefined) return deepEqual(own(value, key), fillDefaults(undefined, inner));
    return surelyMatches(part, own(value, key), inner);
  });
}

function surelyHolds(operator: Operator, operand: Json, value: Value, defaults?: Json): boolean {
  switch (operator) {
    case "$eq":
      return deepEqual(fillDefaults(operand, defaults), value);
    case "$in":
      return everyItem(value, (item) => listOf(operand).some((option) => deepEqual(option, item)));
    case "$ne":
      return !possiblyEquals(operand, value);
    case "$nin":
      return !possiblyHolds("$in", operand, value);
    case "$not":
      return !possiblyMatches(operand, value);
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

function possiblyMatches(matcher: Json, value: Value): boolean {
  return matchesLoosely(matcher, value, true);
}

/** Like `possiblyMatches`, for an operand, in which a `$` key is data and not an operator. */
function possiblyEquals(literal: Json, value: Value): boolean {
  return matchesLoosely(literal, value, false);
}

function matchesLoosely(matcher: Json, value: Value, withOperators: boolean): boolean {
  const inner = (part: Json, item: Value): boolean => matchesLoosely(part, item, withOperators);
  if (Array.isArray(matcher)) {
    return matcher.length === 0 ? deepEqual(value, []) : matcher.every((part) => inner(part, value));
  }
  if (!isObject(matcher)) return someItem(value, (item) => equalsAcrossTypes(matcher, item));
  const operators = withOperators ? operatorsOf(matcher) : undefined;
  if (operators) return operators.every(([operator, operand]) => possiblyHolds(operator, operand, value));
  const parsed = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  // A JSON text that is too deep to search may hold anything.
  if (parsed !== value && isTooDeep(parsed, MAX_DEPTH_IN_TEXT)) return true;
  return someItem(parsed, (item) => Object.entries(matcher).every(([key, part]) => inner(part, own(item, key))));
}

function possiblyHolds(operator: Operator, operand: Json, value: Value): boolean {
  switch (operator) {
    case "$eq":
      return possiblyEquals(operand, value);
    case "$in":
      return listOf(operand).some((option) => possiblyEquals(option, value));
    case "$ne":
      return possiblyHolds("$nin", [operand], value);
    case "$nin": {
      const isListed = (item: Value): boolean =>
        listOf(operand).some((option) => deepEqual(option, item) || equalsAcrossTypes(option, item));
      return !everyItem(value, isListed);
    }
    case "$not":
      return !surelyMatches(operand, value);
    case "$exists":
      return operand ? value !== undefined : value === undefined || value === null;
    case "$regex":
    case "$contains": {
      if (value === undefined) return false;
      if (typeof operand !== "string" && possiblyEquals(operand, value)) return true;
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

/** Compares scalars across types, so 900 equals "900". Two strings must be identical: "007" is not the id "7". */
function equalsAcrossTypes(a: Json, b: Value): boolean {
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
