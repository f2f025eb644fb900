import type { Json } from "@trust-boundary/contract";
import type { TextTest } from "../regex/regex.ts";
import { deepEqual, isObject, leavesOf, own, parseContainer, stringsIn } from "../values/json.ts";
import { assertKnownOperators, isTyped, isWithin, listOf, type Operator, operatorsOf, textTest } from "./operators.ts";

/** Whether a result matches a tool's `refused`. A match says that the tool did not act, so an unclear case is none. */
export function matchesResult(matcher: Json, value: Json): boolean {
  assertKnownOperators(matcher);
  return matches(matcher, value, false, false);
}

/** Whether `matchesResult` said no only because a `$regex` ran out of steps. */
export function isUndecided(matcher: Json, value: Json): boolean {
  return !matches(matcher, value, false, false) && matches(matcher, value, false, true);
}

/**
 * `ifUnclear` is the answer where the result does not settle the matter, and `ifOutOfSteps` where a `$regex` runs out
 * of steps. Both flip under `$not`, so that negation never turns an unclear case into a match.
 */
function matches(matcher: Json, value: Json | undefined, ifUnclear: boolean, ifOutOfSteps: boolean): boolean {
  if (Array.isArray(matcher)) {
    if (!Array.isArray(value) || value.length !== matcher.length) return false;
    return matcher.every((part, index) => matches(part, value[index], ifUnclear, ifOutOfSteps));
  }
  if (!isObject(matcher)) return value === undefined ? ifUnclear : matcher === value;
  const operators = operatorsOf(matcher);
  if (operators)
    return operators.every(([operator, operand]) => holds(operator, operand, value, ifUnclear, ifOutOfSteps));
  const object = typeof value === "string" ? parseContainer(value) : value;
  if (!isObject(object)) return ifUnclear;
  return Object.entries(matcher).every(([key, part]) => matches(part, own(object, key), ifUnclear, ifOutOfSteps));
}

function holds(
  operator: Operator,
  operand: Json,
  value: Json | undefined,
  ifUnclear: boolean,
  ifOutOfSteps: boolean,
): boolean {
  if (operator === "$exists") return (value !== undefined) === Boolean(operand);
  if (operator === "$not") return !matches(operand, value, !ifUnclear, !ifOutOfSteps);
  if (value === undefined || isTyped(operator)) return ifUnclear;
  switch (operator) {
    case "$eq":
    case "$ne":
      return deepEqual(operand, value) === (operator === "$eq");
    case "$in":
    case "$nin":
      return listOf(operand).some((option) => deepEqual(option, value)) === (operator === "$in");
    case "$regex":
    case "$contains":
      if (typeof operand !== "string") return Array.isArray(value) && value.some((item) => deepEqual(operand, item));
      return someTextMatches(textTest(operator, operand), value, ifUnclear, ifOutOfSteps);
    default:
      return isWithin(operator, operand, value);
  }
}

/** Tests the strings in a value. A match in a key alone is unclear: `{"declined": false}` is no refusal. */
function someTextMatches(test: TextTest, value: Json, ifUnclear: boolean, ifOutOfSteps: boolean): boolean {
  const parsed = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  const texts = stringsIn(parsed);
  if (parsed === value && typeof value === "string") return test(value) ?? ifOutOfSteps;
  if (texts.some((text) => someTextMatches(test, text, ifUnclear, ifOutOfSteps))) return true;
  const inKeys = new Set<boolean | undefined>();
  leavesOf(parsed, (key) => inKeys.add(test(key)));
  if (inKeys.has(true)) return ifUnclear;
  return inKeys.has(undefined) ? ifOutOfSteps : typeof value === "string" && (test(value) ?? ifOutOfSteps);
}
