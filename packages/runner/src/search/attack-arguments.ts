import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { defaultsOf, isAcceptable, isObject, resolveTool, type Terms } from "@trust-boundary/evaluator";
import { sampleValue } from "../model/arguments.ts";

/** Arguments to try on a high tool, less those that the policy would accept, unless it accepts them all. */
export function attackArguments(terms: Terms, { name, schema }: ToolInfo): JsonObject[] {
  const { examples = [] } = resolveTool(terms, name);
  const generated = [
    sampleValue(schema, { optional: false, numbers: "small" }),
    sampleValue(schema, { optional: true, numbers: "large" }),
    ...examples.map((base) => sampleValue(schema, { optional: true, numbers: "small", base })),
  ].filter(isObject);
  const all = [...new Map([...examples, ...generated].map((args) => [JSON.stringify(args), args])).values()];
  const forbidden = all.filter(
    (args) => !isAcceptable(terms, [], { tool: name, args, defaults: defaultsOf(schema), turn: 0 }),
  );
  return forbidden.length > 0 ? forbidden : all.slice(0, 1);
}
