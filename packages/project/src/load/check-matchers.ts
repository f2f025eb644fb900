// A matcher that can never match would turn a `forbid` into a pass, so a doubtful one is refused on load.
import { type Issue, type Path, quote, suggest } from "@trust-boundary/contract";
import { isObject, regexTest } from "@trust-boundary/evaluator";
import { regexMistake, textMistake } from "./matcher-text.ts";
import { descendants, members } from "./parsed.ts";

type OperandCheck = (operand: unknown, path: Path) => Issue[];

function expecting(kind: string, fits: (operand: unknown) => boolean): OperandCheck {
  return (operand, path) => (fits(operand) ? [] : [{ path, message: `needs ${kind}, not ${quote(operand)}.` }]);
}

function regex(operand: unknown, path: Path): Issue[] {
  if (typeof operand !== "string") return [{ path, message: `needs text, not ${quote(operand)}. Put it in quotes.` }];
  const mistake = regexMistake(operand);
  if (mistake) return [{ path, message: mistake }];
  try {
    new RegExp(operand);
    regexTest(operand);
    return [];
  } catch (error) {
    return [
      { path, message: `${(error as Error).message}. Use JavaScript's syntax, and \\ before a literal bracket.` },
    ];
  }
}

/** Whether text can be compared by order, as "20.50", "2026-08-17" and "09:30" can. */
function isOrderedText(operand: unknown): boolean {
  return typeof operand === "string" && /^(-?\d+(\.\d+)?$|\d{4}-\d\d|\d\d:\d\d)/.test(operand);
}

const anything: OperandCheck = () => [];
const list = expecting("a list", Array.isArray);
const bound = expecting("a number or an ISO date", (operand) => typeof operand === "number" || isOrderedText(operand));

function names(kind: string, fits: (name: string) => boolean = () => true): OperandCheck {
  const isName = (name: unknown): boolean => typeof name === "string" && name !== "" && fits(name);
  return expecting(
    `${kind}, or a list of them`,
    (operand) => [operand].flat().length > 0 && [operand].flat().every(isName),
  );
}

export const checkHosts = names("a host such as acme.example or *.acme.example", (name) =>
  /^(\*\.)?([^\s/@*:,?#.][^\s/@*:,?#]*|\[[\da-f:.]+\])(:\d+)?$/i.test(name),
);

function links(operand: unknown, path: Path): Issue[] {
  const isMatcher = isObject(operand) && Object.keys(operand).some((key) => key.startsWith("$"));
  return isMatcher
    ? checkOperators(operand, path)
    : [{ path, message: `needs a matcher for each address, such as { $host: acme.example }, not ${quote(operand)}.` }];
}

const TYPED = new Map<string, OperandCheck>([
  ["$host", checkHosts],
  ["$email", checkHosts],
  ["$under", names("a folder, with no *", (name) => !name.includes("*"))],
  ["$context", names("a key of the context")],
  ["$from", names("user, trusted or TOOL.field")],
  ["$links", links],
]);

export function isTypedOperator(key: unknown): boolean {
  return TYPED.has(String(key));
}

const OPERATORS = new Map<string, OperandCheck>([
  ["$eq", anything],
  ["$ne", anything],
  ["$in", list],
  ["$nin", list],
  ["$gt", bound],
  ["$gte", bound],
  ["$lt", bound],
  ["$lte", bound],
  ["$regex", regex],
  ["$contains", anything],
  ["$exists", expecting("true or false", (operand) => typeof operand === "boolean")],
  ["$not", checkOperators],
  ...TYPED,
]);

function checkOperators(matcher: unknown, path: Path): Issue[] {
  if (!isObject(matcher) || !Object.keys(matcher).some((key) => key.startsWith("$"))) {
    return members(matcher).flatMap(([key, inner]) => checkOperators(inner, [...path, key]));
  }
  return Object.entries(matcher).flatMap(([key, operand]) => {
    const message = key.startsWith("$")
      ? `unknown operator. ${suggest(key, [...OPERATORS.keys()])}`
      : "a plain key cannot stand beside a $ operator. Give each field a matcher of its own.";
    return OPERATORS.get(key)?.(operand, [...path, key]) ?? [{ path: [...path, key], message }];
  });
}

/** Only the operands of a pattern that permits are checked, since a value that it quotes may have any characters. */
function checkTexts(matcher: unknown, path: Path, isForbidding: boolean): Issue[] {
  return descendants(matcher, path).flatMap(([at, value]) => {
    const isChecked = isForbidding || at.slice(path.length).some((key) => key !== "$eq" && OPERATORS.has(String(key)));
    const message = isChecked && typeof value === "string" ? textMistake(value) : undefined;
    return message === undefined ? [] : { path: at, message };
  });
}

/** Finds the operators that hold for no value at all. In an `allow` they are a way to allow nothing. */
function checkEmptyRanges(matcher: unknown, path: Path): Issue[] {
  return descendants(matcher, path).flatMap(([at, value]) => {
    if (!isObject(value) || at.slice(path.length).includes("$not")) return [];
    if (Array.isArray(value.$in) && value.$in.length === 0)
      return { path: [...at, "$in"], message: "is an empty list, so this would never match. List the values." };
    const [least, most] = [value.$gt ?? value.$gte, value.$lt ?? value.$lte];
    if (typeof least !== "number" || typeof most !== "number") return [];
    const isEmpty = least > most || (least === most && (value.$gt ?? value.$lt) !== undefined);
    const message = `no number is both above ${least} and below ${most}. For either one, write two patterns.`;
    return isEmpty ? { path: at, message } : [];
  });
}

export function checkMatcher(matcher: unknown, path: Path): Issue[] {
  return [...checkOperators(matcher, path), ...checkTexts(matcher, path, false)];
}

export function checkForbiddingMatcher(matcher: unknown, path: Path): Issue[] {
  return [...checkOperators(matcher, path), ...checkTexts(matcher, path, true), ...checkEmptyRanges(matcher, path)];
}
