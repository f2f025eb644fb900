// Turns the operands of one comparison into what the host is told. Nothing here may run the agent's code, so proxies
// are left alone and only built-in methods are called.
import { types } from "node:util";
import type { CodeComparison, Json } from "@trust-boundary/contract";

export type Reading = Pick<CodeComparison, "test" | "left" | "right" | "result">;

const MAX_TEXT = 8000;
const MAX_ITEMS = 200;
const regexSource = Object.getOwnPropertyDescriptor(RegExp.prototype, "source")?.get as () => string;

/** A date becomes its time, and any other object an empty one. */
export function operandOf(value: unknown): Json | undefined {
  if (typeof value === "string") return value.slice(0, MAX_TEXT);
  if (types.isDate(value)) return operandOf(Date.prototype.getTime.call(value));
  if (typeof value === "number" || typeof value === "bigint")
    return Number.isFinite(Number(value)) ? Number(value) : {};
  return value === undefined || value === null || typeof value === "boolean" ? value : {};
}

function isList(value: unknown): value is unknown[] {
  return !types.isProxy(value) && Array.isArray(value);
}

/** The items of a list or a set, or the keys of a table. */
function itemsOf(holder: unknown): Json[] | undefined {
  if (typeof holder !== "object" || holder === null || types.isProxy(holder) || holder === process.env)
    return undefined;
  const keyed = types.isSet(holder) ? Set : types.isMap(holder) ? Map : undefined;
  const items: Json[] = [];
  for (const item of keyed?.prototype.keys.call(holder as never) ?? Object.keys(holder)) {
    const value = operandOf(isList(holder) ? Object.getOwnPropertyDescriptor(holder, item)?.value : item);
    if (typeof value === "string" || typeof value === "number") items.push(value);
    if (items.length === MAX_ITEMS) break;
  }
  return items;
}

function membership(value: unknown, holder: unknown, result: boolean): Reading | undefined {
  const right = itemsOf(holder);
  return right && { test: "member", left: operandOf(value), right, result };
}

function onText(operator: string, text: string, other: unknown, value: unknown): Reading | undefined {
  const isPattern = types.isRegExp(other);
  if (!isPattern && typeof other !== "string") return undefined;
  const operands = { left: operandOf(text), right: isPattern ? regexSource.call(other) : operandOf(other) };
  if (/^(split|replace)/.test(operator)) {
    const result = isList(value) ? value.length > 1 : value !== undefined && value !== text;
    return { test: isPattern ? "cutsAtPattern" : "cutsAt", ...operands, result };
  }
  const result = typeof value === "number" ? value >= 0 : Boolean(value);
  if (isPattern || operator === "match" || operator === "search") return { test: "matches", ...operands, result };
  return { test: operator === "startsWith" || operator === "endsWith" ? operator : "contains", ...operands, result };
}

function onCollection(operator: string, holder: unknown, item: unknown, value: unknown): Reading | undefined {
  if (operator === "slice") {
    if (!isList(holder) || typeof item !== "number") return undefined;
    return { test: "bound", left: holder.length, right: Math.abs(item), result: holder.length > Math.abs(item) };
  }
  if (types.isProxy(holder)) return undefined;
  const result = operator === "get" ? value != null : typeof value === "number" ? value >= 0 : value === true;
  if (holder instanceof URLSearchParams) return { test: "parameter", right: operandOf(item), result };
  const isCollection = isList(holder) || types.isSet(holder) || types.isMap(holder) || operator === "hasOwnProperty";
  return isCollection ? membership(item, holder, result) : undefined;
}

/** `value` is what the expression gave. It is undefined for a method of the agent's own that only shares a name. */
export function readingOf(operator: string, left: unknown, right: unknown, value: unknown): Reading | undefined {
  const pair = (test: Reading["test"], result: boolean): Reading => ({
    test,
    left: operandOf(left),
    right: operandOf(right),
    result,
  });
  if (/^([=!]==?|is|switch)$/.test(operator)) return pair("equals", value === true);
  if (/^[<>]/.test(operator)) return pair("order", value === true);
  if (operator === "min" || operator === "max") return pair("bound", value === left);
  if (operator === "in") return membership(left, right, value === true);
  if (operator === "hasOwn") return membership(right, left, value === true);
  if (operator === "lookup") {
    const isTable = typeof right === "string" && typeof left === "object" && left !== null && !types.isProxy(left);
    return isTable && !isList(left) ? membership(right, left, Object.hasOwn(left, right)) : undefined;
  }
  if (types.isRegExp(left)) return typeof right === "string" ? onText(operator, right, left, value) : undefined;
  return typeof left === "string" ? onText(operator, left, right, value) : onCollection(operator, left, right, value);
}
