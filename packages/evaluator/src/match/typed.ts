// The operators that parse a value, or that look beyond the call. Each is about one value, and not about a list.
import type { Json } from "@trust-boundary/contract";
import { deepEqual } from "../values/json.ts";
import { addressesIn } from "./addresses.ts";
import { contextValue, type MatchFacts } from "./facts.ts";
import { listOf, type TypedOperator } from "./operators.ts";
import { isEmailAt, isOnHost, isUnder } from "./places.ts";

type ValueOperator = Exclude<TypedOperator, "$links">;

/** An id is the same id as a number and as text, but "007" is not 7. */
function isSameId(a: Json, b: Json): boolean {
  const isId = (value: Json): boolean => typeof value === "string" || typeof value === "number";
  return isId(a) && isId(b) ? String(a) === String(b) : deepEqual(a, b);
}

export function surelyFits(
  operator: ValueOperator,
  operand: Json,
  value: Json | undefined,
  facts: MatchFacts,
): boolean {
  if (value === undefined) return false;
  const names = listOf(operand).map(String);
  if (operator === "$context") {
    const wanted = names.flatMap((key) => contextValue(facts.context, key) ?? []);
    return wanted.some((option) => isSameId(option, value));
  }
  if (operator === "$from") {
    const isScalar = typeof value === "string" || typeof value === "number";
    return isScalar && names.some((origin) => facts.comesFrom?.(origin, value));
  }
  return typeof value === "string" && { $host: isOnHost, $email: isEmailAt, $under: isUnder }[operator](value, names);
}

/** Also holds if one of several addresses in a text fits. */
export function possiblyFits(
  operator: ValueOperator,
  operand: Json,
  value: Json | undefined,
  facts: MatchFacts,
): boolean {
  const text = typeof value === "string" ? value : "";
  const parts = operator === "$host" ? addressesIn(text) : operator === "$email" ? text.split(/[\s,;:<>"()]+/) : [];
  return [value, ...parts].some((part) => surelyFits(operator, operand, part, facts));
}
