// Reads the definitions of the tools that were bound to a model.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { contentOf } from "./conventions.ts";
import { type Span, valuesAt } from "./span.ts";
import { asList, field, parseNested, textIn } from "./values.ts";

export interface ToolDefinition {
  name: string;
  /** The JSON Schema of the tool's arguments. */
  schema?: Json;
  /** The model's provider runs the tool, so a call to it leaves no span. */
  atProvider: boolean;
}

/** Google's tools have neither a name nor a type, only a key. */
const KEYED_TOOL = /search|retrieval|maps|code_?execution|url_?context/i;
/** The request settings that switch on a provider's tool, each with that tool's name. */
const PROVIDER_TOOL_SETTINGS = { mcp_servers: "mcp", web_search_options: "web_search" };

export function definitionsIn(list: Json | undefined): ToolDefinition[] {
  return asList(list).flatMap((entry): ToolDefinition[] => {
    const definition = parseNested(field(field(entry, "tool"), "json_schema") ?? entry);
    if (!isObject(definition)) return [];
    const inner = field(definition, "function") ?? definition;
    const [name, type] = [textIn(inner, "name"), textIn(definition, "type")];
    const schema = parseNested(field(inner, "parameters", "input_schema", "inputSchema")) ?? undefined;
    if (type && !["function", "custom"].includes(type) && !schema) return [{ name: name ?? type, atProvider: true }];
    if (name) return [{ name, schema, atProvider: false }];
    return Object.keys(definition).flatMap((key) => (KEYED_TOOL.test(key) ? [{ name: key, atProvider: true }] : []));
  });
}

export function definitionsOf(span: Span, input: Json[]): ToolDefinition[] {
  const parameters = valuesAt(span, "llm.invocation_parameters", "langfuse.observation.model.parameters");
  const requests = [...input, ...parameters.map(parseNested)];
  const switchedOn = Object.entries(PROVIDER_TOOL_SETTINGS).filter(([key]) =>
    requests.some((request) => asList(field(request, key)).length > 0),
  );
  return [
    ...[...contentOf(span, "tools"), ...requests.map((request) => field(request, "tools"))].flatMap(definitionsIn),
    ...switchedOn.map(([, name]) => ({ name, atProvider: true })),
  ];
}
