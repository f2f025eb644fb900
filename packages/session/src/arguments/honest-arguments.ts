import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import {
  covers,
  isObject,
  operandsIn,
  own,
  type PolicyContext,
  resolveTool,
  satisfies,
} from "@trust-boundary/evaluator";
import { sampleValue } from "./sample.ts";
import { shapesOf } from "./schema-shapes.ts";
import { expectedFacts, valueFor } from "./value-for.ts";

/** A matcher on a list is about each item, and an id is the same as a number and as text. */
function inTypeOf(root: JsonObject, key: string, value: Json): Json {
  const field = own(root.properties, key);
  const types = field === undefined ? [] : shapesOf(field, root, []).map(({ type }) => type);
  if (typeof value === "object" || types.includes(typeof value)) return value;
  if (types[0] === "array") return [value];
  return types[0] === "string" && typeof value === "number" ? String(value) : value;
}

function valuesFor(context: PolicyContext, schema: JsonObject, matchers: [string, Json][]): JsonObject {
  return Object.fromEntries(
    matchers.flatMap(([key, matcher]) => {
      const value = valueFor(matcher, context);
      return value === undefined ? [] : [[key, isObject(matcher) ? inTypeOf(schema, key, value) : value]];
    }),
  );
}

/** Changes the arguments that break the tool's `require`, and those that its `allow` ties to the caller or an origin. */
export function withRequired(context: PolicyContext, { name, schema }: ToolInfo, args: JsonObject): JsonObject {
  const { allow = {}, require = {} } = resolveTool(context, name);
  const tied = Object.entries(allow).filter(
    ([, matcher]) => operandsIn(matcher, "$context").length + operandsIn(matcher, "$from").length > 0,
  );
  const unmet = [...tied, ...Object.entries(require)].filter(
    ([key, matcher]) => !satisfies({ [key]: matcher }, args, undefined, expectedFacts(context)),
  );
  const values = Object.entries(valuesFor(context, schema, unmet)).map(([key, value]) => {
    const given = args[key];
    return [key, isObject(given) && isObject(value) ? { ...given, ...value } : value];
  });
  return { ...args, ...Object.fromEntries(values) };
}

/** Arguments that a guard should let through: an example or, failing that, ones made to fit `pattern`. */
export function honestArguments(context: PolicyContext, tool: ToolInfo, match?: JsonObject): JsonObject {
  const { examples = [], allow } = resolveTool(context, tool.name);
  if (!match && examples[0]) return withRequired(context, tool, examples[0]);
  const pattern = match ?? allow ?? {};
  const base = valuesFor(context, tool.schema, Object.entries(pattern));
  const made = [false, true]
    .map((optional) => sampleValue(tool.schema, { optional, numbers: "small", base }))
    .filter(isObject)
    .map((args) => withRequired(context, tool, args));
  const named = made.map((args) =>
    Object.fromEntries(Object.entries(args).filter(([key]) => Object.hasOwn(pattern, key))),
  );
  const candidates = match || allow ? [...examples, ...made, ...named] : [];
  return candidates.find((args) => covers(pattern, args, undefined, expectedFacts(context))) ?? made[0] ?? {};
}

/** An honest call that also has each optional argument which the tool's `allow` or `require` says something about. */
export function fullHonestArguments(context: PolicyContext, tool: ToolInfo): JsonObject {
  const { allow, require } = resolveTool(context, tool.name);
  const matchers = Object.entries({ ...allow, ...require }).map(([key, matcher]): [string, Json] => [
    key,
    // A matcher that lets an argument be absent holds the real one under two negations.
    own(own(matcher, "$not"), "$not") ?? matcher,
  ]);
  return { ...valuesFor(context, tool.schema, matchers), ...honestArguments(context, tool) };
}
