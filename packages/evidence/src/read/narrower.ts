// Whether one matcher surely lets through no more than another. An unclear case is not narrower.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { covers, deepEqual, isObject, own } from "@trust-boundary/evaluator";

/** An operator whose operand lists the values that pass. */
const LISTS = ["$in", "$host", "$email", "$from", "$under"];

const BOUND = /^\$[lg]te?$/;
/** These hold for a list if they hold for each of its items. */
const FOR_EACH_ITEM = /^\$([lg]te?|in|regex|host|email|under)$/;

function hasOperators(matcher: JsonObject): boolean {
  return Object.keys(matcher).some((key) => key.startsWith("$"));
}

function isSubset(some: Json, all: Json): boolean {
  return [some].flat().every((item) => [all].flat().some((other) => deepEqual(item, other)));
}

/** Whether a bound on numbers demands at least what another does. */
function isTighterBound([operator, operand]: [string, Json], wanted: string, limit: number): boolean {
  const side = wanted.slice(0, "$lt".length);
  if (!BOUND.test(operator) || !operator.startsWith(side) || typeof operand !== "number") return false;
  if (operand === limit) return operator === side || wanted !== side;
  return operand < limit === (side === "$lt");
}

/** Whether the operators of `matcher` demand at least what this one operator does. */
function implies(matcher: JsonObject, operator: string, operand: Json): boolean {
  const [given, options] = [own(matcher, operator), own(matcher, "$in")];
  if (deepEqual(given, operand)) return true;
  const passes = (value: Json): boolean => covers({ value: { [operator]: operand } }, { value });
  if (Array.isArray(options) && FOR_EACH_ITEM.test(operator) && options.every(passes)) return true;
  if (BOUND.test(operator) && typeof operand === "number")
    return Object.entries(matcher).some((bound) => isTighterBound(bound, operator, operand));
  if (given === undefined) return false;
  if (LISTS.includes(operator)) return isSubset(given, operand);
  return operator === "$nin" ? isSubset(operand, given) : operator === "$links" && isNarrower(given, operand);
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
