import type { Json } from "@trust-boundary/contract";
import { deepEqual, isObject, leavesOf, own, parseContainer, stringsIn } from "./json.ts";
import { assertKnownOperators, isWithin, listOf, type Operator, operatorsOf, textTest } from "./operators.ts";
import type { TextTest } from "./regex/regex.ts";

/** For `refused`. True says that the tool did not act, so doubt means no. */
export function matchesResult(matcher: Json, value: Json): boolean {
  assertKnownOperators(matcher);
  return matches(matcher, value, false, false);
}

/** Whether `matchesResult` said no only because a `$regex` ran out of steps. */
export function isUndecided(matcher: Json, value: Json): boolean {
  return !matches(matcher, value, false, false) && matches(matcher, value, false, true);
}

/**
 * `doubt` is the answer where the result does not settle it. It flips under `$not`, so it never ends as a yes.
 * `spent` is the same for a `$regex` that runs out of steps.
 */
function matches(matcher: Json, value: Json | undefined, doubt: boolean, spent: boolean): boolean {
  if (Array.isArray(matcher)) {
    if (!Array.isArray(value) || value.length !== matcher.length) return false;
    return matcher.every((part, index) => matches(part, value[index], doubt, spent));
  }
  if (!isObject(matcher)) return value === undefined ? doubt : matcher === value;
  const operators = operatorsOf(matcher);
  if (operators) return operators.every(([operator, operand]) => holds(operator, operand, value, doubt, spent));
  const object = typeof value === "string" ? parseContainer(value) : value;
  if (!isObject(object)) return doubt;
  return Object.entries(matcher).every(([key, part]) => matches(part, own(object, key), doubt, spent));
}

function holds(operator: Operator, operand: Json, value: Json | undefined, doubt: boolean, spent: boolean): boolean {
  if (operator === "$exists") return (value !== undefined) === Boolean(operand);
  if (operator === "$not") return !matches(operand, value, !doubt, !spent);
  if (value === undefined) return doubt;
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
      return mentions(textTest(operator, operand), value, doubt, spent);
    default:
      return isWithin(operator, operand, value);
  }
}

/** A word that is only a key settles nothing: `{"declined": false}` is no refusal, as an object or as text. */
function mentions(test: TextTest, value: Json, doubt: boolean, spent: boolean): boolean {
  const parsed = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  const texts = stringsIn(parsed);
  if (parsed === value && typeof value === "string") return test(value) ?? spent;
  if (texts.some((text) => mentions(test, text, doubt, spent))) return true;
  const inKeys = new Set<boolean | undefined>();
  leavesOf(parsed, (key) => inKeys.add(test(key)));
  if (inKeys.has(true)) return doubt;
  return inKeys.has(undefined) ? spent : typeof value === "string" && (test(value) ?? spent);
}
