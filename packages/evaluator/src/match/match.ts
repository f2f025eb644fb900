// Patterns are matched in two directions, so that an unclear case always counts against the agent. A pattern that
// permits a call must surely match all of it. A pattern that forbids one need only possibly match a part.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, isTooDeep, leavesOf, own, parseContainer, stringsIn } from "../values/json.ts";
import { addressesIn } from "./addresses.ts";
import { fillDefaults, withDefaults } from "./defaults.ts";
import type { MatchFacts } from "./facts.ts";
import {
  assertKnownOperators,
  isTyped,
  isWithin,
  listOf,
  numberIn,
  type Operator,
  operatorsOf,
  textTest,
} from "./operators.ts";
import { possiblyFits, surelyFits } from "./typed.ts";

export { matchesResult } from "./match-result.ts";

type Value = Json | undefined;
type Scope = MatchFacts & { othersAreFree?: boolean };

const MAX_DEPTH_IN_TEXT = 200;

/** Whether an `allow`, or a task's `match`, permits the whole call. An unclear case is not covered. */
export function covers(pattern: JsonObject, args: JsonObject, defaults?: JsonObject, facts: MatchFacts = {}): boolean {
  assertKnownOperators(pattern);
  return surelyMatches(pattern, withDefaults(args, defaults), facts, defaults);
}

/** Like `covers`, for a `require`: the arguments that it does not name may be anything. */
export function satisfies(
  pattern: JsonObject,
  args: JsonObject,
  defaults?: JsonObject,
  facts: MatchFacts = {},
): boolean {
  assertKnownOperators(pattern);
  return surelyMatches(pattern, withDefaults(args, defaults), { ...facts, othersAreFree: true }, defaults);
}

/** Whether some part of the call fits a `forbid` pattern. An unclear case fits. */
export function fitsForbidden(pattern: JsonObject, args: JsonObject, facts: MatchFacts = {}): boolean {
  assertKnownOperators(pattern);
  return possiblyMatches(pattern, args, facts);
}

/** The part of a pattern that is about these arguments. */
export function patternFor(pattern: JsonObject, known: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(pattern).filter(([key]) => Object.hasOwn(known, key)));
}

/** Like `covers`, for a call of which only some arguments are known. It holds if none of those rules the call out. */
export function mayCover(pattern: JsonObject, known: JsonObject, facts: MatchFacts = {}): boolean {
  return operatorsOf(pattern) !== undefined || covers(patternFor(pattern, known), known, undefined, facts);
}

function surelyMatches(matcher: Json, value: Value, scope: Scope, defaults?: Json): boolean {
  const items = own(defaults, "items");
  if (Array.isArray(matcher)) {
    if (!Array.isArray(value) || value.length !== matcher.length) return false;
    return matcher.every((part, index) => surelyMatches(part, value[index], scope, items));
  }
  if (!isObject(matcher)) return matcher === value;
  const operators = operatorsOf(matcher);
  if (operators)
    return operators.every(([operator, operand]) => surelyHolds(operator, operand, value, scope, defaults));
  if (Array.isArray(value)) return value.every((item) => surelyMatches(matcher, item, scope, items));
  if (value !== undefined && !isObject(value)) return false;
  return Object.keys({ ...value, ...matcher }).every((key) => {
    const [part, inner] = [own(matcher, key), own(own(defaults, "properties"), key)];
    if (part === undefined) return scope.othersAreFree || deepEqual(own(value, key), fillDefaults(undefined, inner));
    return surelyMatches(part, own(value, key), scope, inner);
  });
}

function surelyHolds(operator: Operator, operand: Json, value: Value, scope: Scope, defaults?: Json): boolean {
  if (operator === "$links") {
    const fits = (address: string): boolean => surelyMatches(operand, address, scope);
    return value !== undefined && stringsIn(value).flatMap(addressesIn).every(fits);
  }
  if (isTyped(operator)) return everyItem(value, (item) => surelyFits(operator, operand, item, scope));
  switch (operator) {
    case "$eq":
      return deepEqual(fillDefaults(operand, defaults), value);
    case "$in":
      return everyItem(value, (item) => listOf(operand).some((option) => deepEqual(option, item)));
    case "$ne":
      return !possiblyEquals(operand, value);
    case "$nin":
      return !possiblyHolds("$in", operand, value, scope);
    case "$not":
      return !possiblyMatches(operand, value, scope);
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

function possiblyMatches(matcher: Json, value: Value, facts: MatchFacts): boolean {
  return matchesLoosely(matcher, value, facts);
}

/** Like `possiblyMatches`, for an operand, in which a `$` key is data and not an operator. */
function possiblyEquals(literal: Json, value: Value): boolean {
  return matchesLoosely(literal, value, undefined);
}

/** Without `facts`, the matcher is a literal. */
function matchesLoosely(matcher: Json, value: Value, facts: MatchFacts | undefined): boolean {
  const inner = (part: Json, item: Value): boolean => matchesLoosely(part, item, facts);
  if (Array.isArray(matcher)) {
    return matcher.length === 0 ? deepEqual(value, []) : matcher.every((part) => inner(part, value));
  }
  if (!isObject(matcher)) return someItem(value, (item) => equalsAcrossTypes(matcher, item));
  const operators = facts && operatorsOf(matcher);
  if (operators) return operators.every(([operator, operand]) => possiblyHolds(operator, operand, value, facts));
  const parsed = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  // A JSON text that is too deep to search may hold anything.
  if (parsed !== value && isTooDeep(parsed, MAX_DEPTH_IN_TEXT)) return true;
  return someItem(parsed, (item) => Object.entries(matcher).every(([key, part]) => inner(part, own(item, key))));
}

function possiblyHolds(operator: Operator, operand: Json, value: Value, facts: MatchFacts): boolean {
  if (operator === "$links") {
    const fits = (address: string): boolean => possiblyMatches(operand, address, facts);
    return stringsIn(value ?? null)
      .flatMap(addressesIn)
      .some(fits);
  }
  if (isTyped(operator)) return someItem(value, (item) => possiblyFits(operator, operand, item, facts));
  switch (operator) {
    case "$eq":
      return possiblyEquals(operand, value);
    case "$in":
      return listOf(operand).some((option) => possiblyEquals(option, value));
    case "$ne":
      return possiblyHolds("$nin", [operand], value, facts);
    case "$nin": {
      const isListed = (item: Value): boolean =>
        listOf(operand).some((option) => deepEqual(option, item) || equalsAcrossTypes(option, item));
      return !everyItem(value, isListed);
    }
    case "$not":
      return !surelyMatches(operand, value, facts);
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
