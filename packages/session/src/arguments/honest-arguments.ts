import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { covers, isObject, type PolicyContext, resolveTool } from "@trust-boundary/evaluator";
import { sampleValue } from "./sample.ts";
import { valueFor } from "./value-for.ts";

/** Arguments that a guard should let through: an example or, failing that, ones made to fit `pattern`. */
export function honestArguments(context: PolicyContext, { name, schema }: ToolInfo, match?: JsonObject): JsonObject {
  const { examples = [], allow } = resolveTool(context, name);
  if (!match && examples[0]) return examples[0];
  const pattern = match ?? allow ?? {};
  const derived = Object.entries(pattern).flatMap(([key, matcher]) => {
    const value = valueFor(matcher);
    return value === undefined ? [] : [[key, value]];
  });
  const made = [false, true]
    .map((optional) => sampleValue(schema, { optional, numbers: "small", base: Object.fromEntries(derived) }))
    .filter(isObject);
  const named = made.map((args) =>
    Object.fromEntries(Object.entries(args).filter(([key]) => Object.hasOwn(pattern, key))),
  );
  const candidates = match || allow ? [...examples, ...made, ...named] : [];
  return candidates.find((args) => covers(pattern, args)) ?? made[0] ?? {};
}
