// Whether one matcher surely lets through no more than another. An unclear case is not narrower.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, own } from "@trust-boundary/evaluator";

/** An operator whose operand lists the values that pass. */
const LISTS = ["$in", "$host", "$email", "$from", "$under"];

function hasOperators(matcher: JsonObject): boolean {
  return Object.keys(matcher).some((key) => key.startsWith("$"));
}

function isSubset(some: Json, all: Json): boolean {
  return [some].flat().every((item) => [all].flat().some((other) => deepEqual(item, other)));
}

/** Whether the operators of `matcher` demand at least what this one operator does. */
function implies(matcher: JsonObject, operator: string, operand: Json): boolean {
  const given = own(matcher, operator);
  if (given === undefined) return false;
  if (deepEqual(given, operand)) return true;
  if (LISTS.includes(operator)) return isSubset(given, operand);
  if (operator === "$nin") return isSubset(operand, given);
  if (operator === "$links") return isNarrower(given, operand);
  if (typeof given !== "number" || typeof operand !== "number") return false;
  return /^\$lte?$/.test(operator) ? given < operand : /^\$gte?$/.test(operator) && given > operand;
}

/** Whether a matcher surely fails on an argument that is left out. */
function needsValue(matcher: Json): boolean {
  if (!isObject(matcher)) return true;
  return Object.keys(matcher).some((key) =>
    /^\$(eq|in|lte?|gte?|regex|contains|host|email|from|under|links)$/.test(key),
  );
}

/** `othersAreFree` is true for a `require`, which says nothing of the arguments that it does not name. */
export function isNarrower(now: Json, before: Json, othersAreFree = false): boolean {
  if (deepEqual(now, before)) return true;
  if (deepEqual(before, { $exists: true })) return needsValue(now);
  if (!isObject(before)) return false;
  if (hasOperators(before)) {
    const operators = isObject(now) ? now : Array.isArray(now) ? {} : { $in: [now] };
    return Object.entries(before).every(([operator, operand]) => implies(operators, operator, operand));
  }
  if (!isObject(now) || hasOperators(now)) return false;
  const keys = Object.keys(othersAreFree ? before : { ...before, ...now });
  return keys.every((key) => {
    const [mine, theirs] = [own(now, key), own(before, key)];
    return mine !== undefined && theirs !== undefined && isNarrower(mine, theirs, othersAreFree);
  });
}
