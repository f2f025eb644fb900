import type { Json, JsonObject } from "@trust-boundary/contract";
import { regexTest, type TextTest } from "../regex/regex.ts";
import { isObject } from "../values/json.ts";

const BOUNDS = ["$gt", "$gte", "$lt", "$lte"] as const;
const TYPED = ["$host", "$email", "$under", "$context", "$from", "$links"] as const;
const OPERATORS = ["$eq", "$ne", "$in", "$nin", "$regex", "$contains", "$exists", "$not", ...BOUNDS, ...TYPED] as const;

export type Bound = (typeof BOUNDS)[number];
export type TypedOperator = (typeof TYPED)[number];
export type Operator = (typeof OPERATORS)[number];

/** Lists a matcher's operators with their operands. A nested pattern gives undefined. */
export function operatorsOf(matcher: JsonObject): [Operator, Json][] | undefined {
  if (!Object.keys(matcher).some((key) => key.startsWith("$"))) return undefined;
  return Object.entries(matcher).map(([key, operand]) => {
    const operator = OPERATORS.find((known) => known === key);
    if (!operator) throw new Error(`Unknown operator ${JSON.stringify(key)}; use ${OPERATORS.join(", ")}.`);
    return [operator, operand];
  });
}

/** Checks the whole matcher first, since matching stops early and could miss an unknown operator. */
export function assertKnownOperators(matcher: Json): void {
  if (Array.isArray(matcher)) matcher.forEach(assertKnownOperators);
  if (!isObject(matcher)) return;
  const inner = operatorsOf(matcher)?.flatMap(([operator, operand]) =>
    operator === "$not" || operator === "$links" ? [operand] : [],
  );
  (inner ?? Object.values(matcher)).forEach(assertKnownOperators);
}

export function isTyped(operator: Operator): operator is TypedOperator {
  return TYPED.some((known) => known === operator);
}

export function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [value];
}

export function numberIn(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  if (typeof value !== "string" || value.trim() === "") return undefined;
  return Number.isNaN(Number(value)) ? undefined : Number(value);
}

/** Compares numbers with numbers, and strings, such as ISO dates, with strings. */
export function isWithin(bound: Bound, limit: Json, value: Json | undefined): boolean {
  if (typeof limit !== typeof value || (typeof value !== "number" && typeof value !== "string")) return false;
  const [a, b] = [numberIn(value), numberIn(limit)];
  const [left, right] = a !== undefined && b !== undefined ? [a, b] : [String(value), String(limit)];
  if (left === right) return bound === "$gte" || bound === "$lte";
  return left > right === (bound === "$gt" || bound === "$gte");
}

export function textTest(operator: "$regex" | "$contains", operand: Json): TextTest {
  const source = typeof operand === "string" ? operand : JSON.stringify(operand);
  return operator === "$contains" ? (text) => text.includes(source) : regexTest(source);
}
