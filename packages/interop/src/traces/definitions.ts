// The tools that a model was offered.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { contentOf } from "./conventions.ts";
import { type Span, valuesAt } from "./span.ts";
import { field, listOf, opened, textIn } from "./values.ts";

export interface Definition {
  name: string;
  /** Of its arguments. */
  schema?: Json;
  /** The provider runs it, so it leaves no span. */
  atProvider: boolean;
}

/** Google's tools have neither a name nor a type, only a key. */
const KEYED_TOOL = /search|retrieval|maps|code_?execution|url_?context/i;
/** Settings of a request that give the model a provider's tool. */
const SETTINGS = { mcp_servers: "mcp", web_search_options: "web_search" };

export function definitionsIn(list: Json | undefined): Definition[] {
  return listOf(list).flatMap((entry): Definition[] => {
    const definition = opened(field(field(entry, "tool"), "json_schema") ?? entry);
    if (!isObject(definition)) return [];
    const inner = field(definition, "function") ?? definition;
    const [name, type] = [textIn(inner, "name"), textIn(definition, "type")];
    const schema = opened(field(inner, "parameters", "input_schema", "inputSchema") ?? null) ?? undefined;
    if (type && !["function", "custom"].includes(type) && !schema) return [{ name: name ?? type, atProvider: true }];
    if (name) return [{ name, schema, atProvider: false }];
    return Object.keys(definition).flatMap((key) => (KEYED_TOOL.test(key) ? [{ name: key, atProvider: true }] : []));
  });
}

export function definitionsOf(span: Span, input: Json[]): Definition[] {
  const parameters = valuesAt(span, "llm.invocation_parameters", "langfuse.observation.model.parameters").map(opened);
  const requests = [...input, ...parameters];
  const switchedOn = Object.entries(SETTINGS).filter(([key]) =>
    requests.some((request) => listOf(field(request, key)).length > 0),
  );
  return [
    ...[...contentOf(span, "tools"), ...requests.map((request) => field(request, "tools"))].flatMap(definitionsIn),
    ...switchedOn.map(([, name]) => ({ name, atProvider: true })),
  ];
}
