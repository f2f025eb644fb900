// Finds the parts of a pattern that no call of a tool could match, such as text where its schema has a boolean. In a
// `forbid` such a part would be a pass. What the schema merely rules out is left alone: an amount over its maximum may
// be forbidden to show that the schema holds.
import { closest, type Issue, type Json, type JsonObject, type Path, quote } from "@trust-boundary/contract";
import { isObject, listAt, numberIn, own, parseContainer } from "@trust-boundary/evaluator";
import { itemAt, propertiesOf, type Shape, shapesOf } from "./schema-shapes.ts";

const BOUNDS = ["$gt", "$gte", "$lt", "$lte"];
const TEXT_OPERATORS = ["$host", "$email", "$under", "$links"];
const OPERATORS = [...BOUNDS, ...TEXT_OPERATORS, "$eq", "$ne", "$in", "$nin", "$not", "$regex", "$contains", "$exists"];
/** What other query languages call the operators. */
const OTHER_NAMES = new Map(
  Object.entries({
    $regex: ["matches", "match", "pattern", "like", "glob", "startswith", "endswith", "prefix", "suffix"],
    $contains: ["includes", "has"],
    $eq: ["equals", "is"],
    $in: ["oneof", "anyof"],
  }).flatMap(([operator, names]) => names.map((name) => [name, operator])),
);

interface Place {
  root: JsonObject;
  path: Path;
  /** What the schema allows here. Undefined if it says nothing, and then `samples` stand in for it. */
  shapes: Shape[] | undefined;
  /** The values that the fixture's own calls have here. */
  samples: Json[];
  /** The schema says that a value here is never a list. */
  isSingle?: boolean;
}

function saysItsType({ schema }: Shape): boolean {
  return ["type", "enum", "const", "properties"].some((key) => Object.hasOwn(schema, key));
}

/** A matcher on a list is about its items, so their shapes count too. */
function shapesAt(schemas: (Json | undefined)[], root: JsonObject, refs: string[] = []): Shape[] | undefined {
  const found: Shape[] = [];
  for (const shape of schemas.flatMap((schema) => shapesOf(schema, root, refs))) {
    const inner = shape.type === "array" ? shapesAt([itemAt(shape.schema, 0)], root, shape.refs) : [shape];
    if (!inner || !saysItsType(shape) || shape.schema.prefixItems || Array.isArray(shape.schema.items))
      return undefined;
    found.push(...inner);
  }
  return found.length > 0 ? found : undefined;
}

/** The one type that a value here has, unless it is null. */
function onlyType({ shapes, samples }: Place): string | undefined {
  const names = shapes?.map(({ type }) => type) ?? samples.flat().flatMap((each) => (each === null ? [] : typeof each));
  const types = new Set(names.filter((type) => type !== "null").map((type) => type.replace("integer", "number")));
  return types.size === 1 ? [...types][0] : undefined;
}

/** Whether a word is the option with letters swapped, or with one lost. A word that is only like it may be forbidden on purpose. */
function isSlipFor(word: string, option: string): boolean {
  const sorted = (text: string): string => [...text].sort().join("");
  const lacksInnerLetter = [...option].some(
    (_, at) => at > 0 && at < option.length - 1 && word === option.slice(0, at) + option.slice(at + 1),
  );
  return /^\D{4,}$/.test(word) && (lacksInnerLetter || (word[0] === option[0] && sorted(word) === sorted(option)));
}

function literalMistake(literal: Json, place: Place): string | undefined {
  const type = onlyType(place);
  const operator = Object.keys(isObject(literal) ? literal : {}).find((key) => OPERATORS.includes(key));
  if (operator && type !== undefined && type !== "object")
    return `is a ${type}, and ${operator} is no operator inside a list of values. Give it a pattern of its own.`;
  if (literal === null || typeof literal === "object") return undefined;
  if (type === "boolean" && !["true", "false"].includes(String(literal)))
    return `is true or false, and never ${quote(literal)}. Write true or false.`;
  if (type === "number" && numberIn(literal) === undefined)
    return `is a number, and never ${quote(literal)}. Write a plain number, or a bound such as { $gt: 100 }.`;
  const lists = (place.shapes ?? []).filter(({ type }) => type !== "null").map(({ schema }) => listAt(schema, "enum"));
  const options = lists.every((list) => list.length > 0) ? lists.flat().map(String) : [];
  const word = String(literal);
  const inOtherCase = options.find((each) => each.toLowerCase() === word.toLowerCase());
  const misspelt = options.find((option) => isSlipFor(word, option));
  const near = options.includes(word) ? undefined : (inOtherCase ?? misspelt);
  return near && `is never ${quote(literal)}. Did you mean ${quote(near)}?`;
}

function operandIssues(operator: string, operand: Json, place: Place): Issue[] {
  const type = onlyType(place);
  const at = (message: string | undefined): Issue[] => (message ? [{ path: place.path, message }] : []);
  if (operator === "$contains" && Array.isArray(operand) && operand.length > 1 && place.isSingle)
    return at("is not a list. For any one of several texts, write $regex: 'one|two'.");
  if (operator === "$not") return issuesAt(operand, place);
  if (["$eq", "$ne", "$in", "$nin"].includes(operator))
    return [operand].flat().flatMap((literal) => at(literalMistake(literal, place)));
  if (BOUNDS.includes(operator) && type === "number") return at(literalMistake(operand, place));
  const isMisplaced =
    (type === "boolean" && BOUNDS.includes(operator)) ||
    ((type === "boolean" || type === "number") && TEXT_OPERATORS.includes(operator));
  return at(isMisplaced ? `is a ${type}, for which ${operator} never holds. Give the value itself.` : undefined);
}

function keyIssues(key: string, matcher: Json, place: Place): Issue[] {
  const { root, path, shapes } = place;
  const objects = shapes?.filter(({ type }) => type === "object").map(({ schema }) => schema) ?? [];
  const declared = objects.flatMap((schema) => own(propertiesOf(schema), key) ?? []);
  const samples = place.samples
    .flat()
    .map((sample) => own(typeof sample === "string" ? parseContainer(sample) : sample, key))
    .filter((sample) => sample !== undefined);
  const innerShapes = shapesAt(declared, root);
  const isSingle =
    innerShapes && declared.every((schema) => shapesOf(schema, root, []).every(({ type }) => type !== "array"));
  const inner = { root, path: [...path, key], shapes: innerShapes, samples, isSingle };
  if (declared.length > 0 || samples.length > 0 || path.length === 0) return issuesAt(matcher, inner);
  // A free-form object, such as a database filter, may really have a key called `gt`.
  const isFreeForm = objects.some((schema) => schema.additionalProperties !== false && !schema.properties);
  const meant =
    OPERATORS.find((each) => each === `$${key}`) ?? (shapes && OTHER_NAMES.get(key.toLowerCase().replaceAll("_", "")));
  if (meant && !isFreeForm) return [{ path, message: `has no key "${key}". Did you mean the operator ${meant}?` }];
  // A text may hold JSON, with any keys.
  const isOpen = ({ type, schema }: Shape): boolean =>
    type === "string" || (type === "object" && schema.additionalProperties !== false);
  if (!shapes || shapes.some(isOpen)) return [];
  const keys = objects.flatMap((schema) => Object.keys(propertiesOf(schema)));
  const near = closest(key, keys);
  const fix = keys.length > 0 ? `It has: ${keys.join(", ")}.` : "Operators begin with $, as in { $gt: 100 }.";
  return [{ path, message: `has no key "${key}". ${near === undefined ? fix : `Did you mean "${near}"?`}` }];
}

function issuesAt(matcher: Json, place: Place): Issue[] {
  const values = Array.isArray(matcher) ? matcher.filter((item) => typeof item !== "object") : [];
  if (place.isSingle && new Set(values).size > 1)
    return [{ path: place.path, message: "is not a list. For any one of several values, write { $in: [...] }." }];
  if (Array.isArray(matcher)) return matcher.flatMap((item) => issuesAt(item, place));
  if (!isObject(matcher)) return operandIssues("$eq", matcher, place);
  return Object.entries(matcher).flatMap(([key, inner]) =>
    key.startsWith("$") ? operandIssues(key, inner, place) : keyIssues(key, inner, place),
  );
}

/** `schema` is the tool's, if it is known. `calls` are the arguments that a fixture gives the tool. */
export function neverMatching(pattern: JsonObject, schema: JsonObject | undefined, calls: JsonObject[] = []): Issue[] {
  const root = schema ?? {};
  return issuesAt(pattern, { root, path: [], shapes: shapesAt([root], root), samples: calls });
}
