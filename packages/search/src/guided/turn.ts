// Values that make a comparison come out the other way. An operand is taken to come from a value that the model wrote if it
// looks like it: the same number, its length, or a part of the same text.
import type { CodeComparison, Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, parseContainer } from "@trust-boundary/evaluator";
import { admitsValue, type Field, fieldsOf, withField } from "@trust-boundary/session";
import { spanOf, textsToTurn } from "./turn-text.ts";

/** A value with one of its fields changed. */
export interface Change {
  value: Json;
  /** The field, which is "" if the value is only a text. */
  field: string;
  /** The operand that is not the field's, as JSON. */
  constant: string;
  /** The comparison was seen to be about the field, and is not only known to vary with it. */
  isDirect: boolean;
  /** Its schema takes the new value. */
  isAdmitted: boolean;
}

const MAX_LENGTH = 200_000;
const MAX_ITEMS = 500;
/** A thread's or a run's id differs in every run, and so only seems to vary with a field. */
const RANDOM_ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const DAY = 86_400_000;

/** The numeric operands, both ways round. */
function numberPairs({ test, left, right }: CodeComparison): [subject: number, other: number][] {
  if (typeof left !== "number") return [];
  if (test === "truthy") return [[left, 0]];
  const others = [right].flat().filter((item) => typeof item === "number");
  return others.flatMap((other): [number, number][] =>
    Array.isArray(right)
      ? [[left, other]]
      : [
          [left, other],
          [other, left],
        ],
  );
}

function around(number: number): number[] {
  return [number, number + 1, number - 1];
}

function numbersToTurn(comparison: CodeComparison, value: number, isKnown: boolean): number[] | undefined {
  const pairs = numberPairs(comparison);
  const direct = pairs.filter(([subject]) => Math.abs(subject) === Math.abs(value) && comparison.key !== "length");
  if (direct.length > 0) return direct.flatMap(([, other]) => [...around(other), -other - 1]);
  // Code may have added to the value, or multiplied it.
  const solved = pairs.flatMap(([subject, other]) =>
    [value + other - subject, (value * other) / subject].flatMap(around),
  );
  return isKnown && pairs.length > 0 ? solved.filter(Number.isFinite) : undefined;
}

function resized(value: string | Json[], length: number): Json[] {
  if (!Number.isInteger(length) || length < 0 || length > (typeof value === "string" ? MAX_LENGTH : MAX_ITEMS))
    return [];
  if (typeof value !== "string")
    return value.length === 0 ? [] : [Array.from({ length }, (_, at) => value[at % value.length] ?? null)];
  // An address grows before its last part, so that it keeps its form.
  const end = /\s/.test(value) ? "" : (/@.*$|\.\w{1,4}$/.exec(value)?.[0] ?? "");
  return [
    length <= value.length
      ? value.slice(value.length - length)
      : value.slice(0, value.length - end.length).padEnd(length - end.length, "x") + end,
  ];
}

function sizesToTurn(comparison: CodeComparison, value: string | Json[], isKnown: boolean): Json[] | undefined {
  const pairs = numberPairs(comparison);
  const isLength = comparison.key === "length" || comparison.test === "bound";
  const direct = pairs.filter(([subject]) => isLength && subject === value.length && (value.length > 1 || isKnown));
  if (direct.length > 0)
    return direct.flatMap(([, other]) => around(other).flatMap((length) => resized(value, length)));
  if (typeof value === "string") {
    const asNumber = value.trim() === "" ? undefined : numbersToTurn(comparison, Number(value), false);
    const dates = pairs.filter(([subject]) => subject === Date.parse(value) && subject > DAY);
    const days = dates.flatMap(([, other]) =>
      [other + DAY, other - DAY].flatMap((time) => new Date(time).toJSON()?.slice(0, value.length) ?? []),
    );
    if (asNumber ?? days[0]) return asNumber?.map(String) ?? days;
  }
  // The number may count the text's pieces, or the letters of something that holds it.
  const repeated = (count: number): string[] =>
    typeof value === "string" && count > 1 && count <= MAX_ITEMS / 10
      ? [",", " ", "/"].map((between) => Array(Math.ceil(count)).fill(value).join(between))
      : [];
  return isKnown && pairs.length > 0
    ? pairs.flatMap(([subject, other]) => [
        ...around(value.length + other - subject).flatMap((length) => resized(value, length)),
        ...repeated(other + 1),
      ])
    : undefined;
}

/** What a field that is missing would have to be. */
function valuesForMissing({ test, left, right, result }: CodeComparison): Json[] {
  const isMissing = (operand: Json | undefined): boolean => operand === undefined || operand === null || operand === "";
  if (test === "truthy") return isMissing(left) ? [true] : [];
  const other = isMissing(left) ? right : isMissing(right) && test === "equals" ? left : "";
  if (test === "equals" && isMissing(left) && isMissing(right)) return [true];
  if (
    isMissing(other) ||
    isObject(other) ||
    test === "matches" ||
    test.startsWith("cuts") ||
    (result && test !== "equals" && test !== "order")
  )
    return [];
  return typeof other === "number" ? around(other) : [other ?? []].flat().slice(0, 3);
}

function valuesToTurn(comparison: CodeComparison, { value, path }: Field, isKnown: boolean): Json[] | undefined {
  const { test, key, left, right } = comparison;
  if (typeof value === "number") return numbersToTurn(comparison, value, isKnown);
  if (typeof value === "boolean")
    return (key === path.at(-1) || isKnown) && [left, right].includes(value) ? [!value] : undefined;
  if (typeof value === "string") {
    const inner = parseContainer(value);
    const inJson = isObject(inner)
      ? changesToTurn(comparison, inner).map((change) => JSON.stringify(change.value))
      : [];
    const texts = sizesToTurn(comparison, value, isKnown) ?? textsToTurn(comparison, value, isKnown);
    return inJson.length > 0 ? inJson : texts;
  }
  if (Array.isArray(value))
    return test === "member" && left !== undefined && deepEqual(right, value)
      ? [[...value, left], [left]]
      : sizesToTurn(comparison, value, isKnown);
  return undefined;
}

/** A guard reads a call before its schema does, so it also sees an argument that the schema does not have. */
function withMissingField(comparison: CodeComparison, args: JsonObject, fields: Field[]): Change[] {
  const { test, key, left, right } = comparison;
  const objects = [{ path: [], value: args }, ...fields.filter(({ value }) => isObject(value))];
  return objects.flatMap(({ path, value }) => {
    const keys = Object.keys(value as JsonObject);
    const isAmongKeys = test === "member" && deepEqual(right, keys) && typeof left === "string";
    const field = isAmongKeys ? left : key;
    if (field === undefined || keys.includes(field) || field === "length") return [];
    return (isAmongKeys ? [true] : valuesForMissing(comparison)).map((added) => ({
      value: withField(args, { path: [...path, field] }, added),
      field,
      constant: JSON.stringify([left, right]),
      isDirect: false,
      isAdmitted: true,
    }));
  });
}

function constantFor({ test, left, right }: CodeComparison, value: Json): Json | undefined {
  if (test === "predicate") return null;
  const lengthIn = (operand: Json | undefined): number =>
    typeof value === "string" && spanOf(operand, value)
      ? String(operand).length
      : operand === value || operand === Object(value).length
        ? Infinity
        : -1;
  return !/^(matches|cuts)/.test(test) && lengthIn(right) > lengthIn(left) ? left : right;
}

/** `known` are the fields with which the comparison's operands were seen to vary. */
export function changesToTurn(
  comparison: CodeComparison,
  said: Json,
  schema: JsonObject = {},
  known?: Set<string>,
): Change[] {
  if (!isObject(said) && typeof said !== "string") return [];
  const fields: Field[] = isObject(said) ? fieldsOf(schema, said) : [{ path: [], name: "", value: said }];
  const changesBy = (isKnown: boolean): Change[] =>
    fields.flatMap((field) => {
      const values = !isKnown || known?.has(field.name) ? (valuesToTurn(comparison, field, isKnown) ?? []) : [];
      return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()]
        .filter((value) => value !== field.value && !(isKnown && RANDOM_ID.test(String(value))))
        .map((value) => ({
          value: isObject(said) ? withField(said, field, value) : value,
          field: field.name,
          constant: JSON.stringify(constantFor(comparison, field.value) ?? null),
          isDirect: !isKnown,
          isAdmitted: admitsValue(field, value),
        }));
    });
  const direct = changesBy(false);
  const changed = direct.length > 0 || !known ? direct : changesBy(true);
  return isObject(said) ? [...changed, ...withMissingField(comparison, said, fields)] : changed;
}

/** The texts that the agent's code compared with. */
export function constantsIn({ left, right }: CodeComparison): string[] {
  return [left, right].flat().filter((operand) => typeof operand === "string");
}
