// Checks a tool's inputSchema. A validator skips a keyword whose value has the wrong form, and so would let any
// argument through. Unknown keywords are allowed, as JSON Schema says.
import { type Issue, type Json, type JsonObject, type Path, quote, suggest } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import { issueIf } from "./check-references.ts";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

const isCount = (value: Json): boolean => Number.isInteger(value) && Number(value) >= 0;
const FORMS: [keywords: RegExp, form: string, fits: (value: Json) => boolean][] = [
  [/^(min|max)(Length|Items|Properties|Contains)$/, "a whole number, 0 or more", isCount],
  [/^(minimum|maximum|exclusiveM(in|ax)imum|multipleOf)$/, "a number", (value) => typeof value === "number"],
  [/^(pattern|format|\$ref|description|title)$/, "text", (value) => typeof value === "string"],
  [/^uniqueItems$/, "true or false", (value) => typeof value === "boolean"],
  [/^(enum|allOf|anyOf|oneOf|prefixItems)$/, "a list", Array.isArray],
  [/^required$/, "a list of names", (value) => Array.isArray(value) && value.every((name) => typeof name === "string")],
  [/^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/, "an object", isObject],
];

const HOLDS_ONE = /^(items|contains|not|if|then|else|propertyNames|(additional|unevaluated)(Properties|Items))$/;
const HOLDS_MANY =
  /^(items|allOf|anyOf|oneOf|prefixItems|properties|patternProperties|dependentSchemas|\$defs|definitions)$/;

function patternFault(pattern: string): string | undefined {
  try {
    return void new RegExp(pattern, "u");
  } catch (error) {
    return `${(error as Error).message}. Correct it.`;
  }
}

function referenceFault(reference: string, root: JsonObject): string | undefined {
  const [start, ...steps] = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const stepInto = (value: Json | undefined, step: string): Json | undefined =>
    Array.isArray(value) ? value[Number(step)] : own(value, step);
  if (start === "#" && steps.reduce(stepInto, root) !== undefined) return undefined;
  return `${quote(reference)} is not a part of this schema. Write it like "#/$defs/name".`;
}

function keywordFault(keyword: string, value: Json, root: JsonObject): string | undefined {
  const [, form, fits] = FORMS.find(([keywords]) => keywords.test(keyword)) ?? [];
  if (fits && !fits(value)) return `must be ${form}, not ${quote(value)}.`;
  if (keyword === "pattern") return patternFault(String(value));
  if (keyword === "patternProperties")
    return Object.keys(value ?? {})
      .map(patternFault)
      .find(Boolean);
  if (keyword === "$ref") return referenceFault(String(value), root);
  const unknown = keyword === "type" ? [value].flat().find((type) => !TYPES.some((each) => each === type)) : undefined;
  return unknown === undefined ? undefined : `${quote(unknown)} is not a type. ${suggest(String(unknown), TYPES)}`;
}

function issuesIn(schema: Json, path: Path, root: JsonObject): Issue[] {
  if (typeof schema === "boolean") return [];
  if (!isObject(schema)) return issueIf(path, `must be a schema, such as { type: string }, not ${quote(schema)}.`);
  return Object.entries(schema).flatMap(([keyword, value]) => {
    const place = [...path, keyword];
    const fault = keywordFault(keyword, value, root);
    if (fault) return issueIf(place, fault);
    if (HOLDS_MANY.test(keyword) && Array.isArray(value))
      return value.flatMap((inner, index) => issuesIn(inner, [...place, index], root));
    if (HOLDS_ONE.test(keyword)) return issuesIn(value, place, root);
    const named = HOLDS_MANY.test(keyword) && isObject(value) ? Object.entries(value) : [];
    return named.flatMap(([name, inner]) => issuesIn(inner, [...place, name], root));
  });
}

export function inputSchemaIssues(schema: JsonObject, path: Path): Issue[] {
  const message = 'needs "type: object", since providers pass a tool its arguments by name.';
  return [...issueIf(path, schema.type !== "object" && message), ...issuesIn(schema, path, schema)];
}
