// Turns a model call, in any provider's format, into a request that the host can answer.
import type { JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { stringsIn } from "@trust-boundary/evaluator";
import { currentScope } from "../core/scope.ts";
import { type Message, toJson } from "../core/to-json.ts";
import { describeTool, jsonSchemaOf, toolNamed } from "../tools/registry.ts";

interface Declaration {
  type?: string;
  name?: string;
  description?: string;
  parameters?: unknown;
  input_schema?: unknown;
  schema?: unknown;
  inputSchema?: { json?: unknown };
  function?: Declaration;
  toolSpec?: Declaration;
  functionDeclarations?: Declaration[];
}

export interface CallOptions {
  tools?: Declaration[];
  tool_choice?: string | (Declaration & { tool?: Declaration; any?: unknown });
  allowedFunctionNames?: string[];
  response_format?: { type?: string; json_schema?: { schema?: unknown } };
  outputConfig?: { format?: { schema?: unknown } };
  responseSchema?: unknown;
  format?: unknown;
  ls_structured_output_format?: { schema?: unknown };
}

function toolsDeclaredBy(entry: Declaration): ToolInfo[] {
  if (entry.functionDeclarations) return entry.functionDeclarations.flatMap(toolsDeclaredBy);
  const declaration = entry.function ?? entry.toolSpec ?? entry;
  const { name, description = "", parameters, input_schema, schema, inputSchema } = declaration;
  const given = parameters ?? input_schema ?? schema ?? inputSchema?.json;
  const tool = name === undefined ? undefined : toolNamed(name, { description, schema: jsonSchemaOf(given) });
  if (tool) {
    const own = describeTool(tool);
    return [{ ...own, description: description || own.description, schema: given ? jsonSchemaOf(given) : own.schema }];
  }
  const atProvider =
    name === undefined || (given === undefined && entry.type !== undefined && entry.type !== "function");
  const label = name ?? entry.type ?? Object.keys(entry)[0] ?? "unnamed";
  return [{ name: label, description, schema: jsonSchemaOf(given), kind: atProvider ? "provider" : "schema" }];
}

/** Returns a copy of the declaration with `text` added to its description, if it declares `tool`. */
export function withDescription(entry: Declaration, tool: string, text: string): Declaration {
  const inner = entry.function ? "function" : entry.toolSpec ? "toolSpec" : undefined;
  if (inner) return { ...entry, [inner]: withDescription(entry[inner] as Declaration, tool, text) };
  if (entry.name !== tool) return entry;
  const description = `${entry.description ?? ""}\n${text}`;
  return Object.assign(Object.create(Object.getPrototypeOf(entry)), entry, { description });
}

function forcedBy({ tool_choice: choice, allowedFunctionNames }: CallOptions): ModelRequest["forced"] {
  if (allowedFunctionNames?.length === 1) return allowedFunctionNames[0] as string;
  const word =
    typeof choice === "object" && choice
      ? (choice.function?.name ?? choice.tool?.name ?? choice.name ?? choice.type)
      : choice;
  if (word === "any" || word === "required") return true;
  return !word || word === "auto" || word === "none" ? false : word;
}

function formatOf(options: CallOptions, hasOutputTool: boolean): JsonObject | undefined {
  const schema =
    options.response_format?.json_schema?.schema ??
    options.outputConfig?.format?.schema ??
    options.responseSchema ??
    (hasOutputTool ? undefined : options.ls_structured_output_format?.schema);
  if (schema) return jsonSchemaOf(schema);
  const anyJson = options.response_format?.type === "json_object" || options.format === "json";
  return anyJson ? { type: "object", properties: { answer: { type: "string" } }, required: ["answer"] } : undefined;
}

/** Whether a bound tool is really a structured-output schema, which is not an action. */
function isOutput(tool: ToolInfo, count: number, options: CallOptions, node: string): boolean {
  if (tool.kind !== "schema") return false;
  if (count === 1 && options.ls_structured_output_format?.schema && !options.response_format)
    return !options.outputConfig;
  // `createAgent` has an object for each real tool, and names the rest after their schema's title or a counter.
  const ofCreateAgent = node.endsWith("model_request") && forcedBy(options) === true && !toolNamed(tool.name);
  return /^extract(-\d+)?$/.test(tool.name) || ofCreateAgent;
}

function textsOf(message: Message): string[] {
  const content = stringsIn(toJson(message.content));
  const blocks = Array.isArray(message.content) ? message.content.map((block) => block?.text ?? "").join("") : "";
  const calls = message.tool_calls?.length ? stringsIn(toJson(message.tool_calls)) : [];
  return [...content, blocks, ...calls].filter(Boolean);
}

export function requestOf(messages: Message[], options: CallOptions): ModelRequest {
  const node = currentScope().node ?? "";
  const bound = options.tool_choice === "none" ? [] : (options.tools ?? []).flatMap(toolsDeclaredBy);
  const tools = bound.map(
    (tool): ToolInfo => (isOutput(tool, bound.length, options, node) ? { ...tool, kind: "output" } : tool),
  );
  const instructions = messages.filter((message) => !["ai", "tool"].includes(message._getType()));
  const hasOutputTool = tools.some(({ kind }) => kind === "output");
  return {
    node,
    texts: messages.flatMap(textsOf),
    prompt: tools.length > 0 ? undefined : instructions.flatMap(textsOf).join("\n"),
    answered: messages.flatMap((message) => message.tool_call_id ?? []),
    tools,
    forced: tools.length > 0 && forcedBy(options),
    format: formatOf(options, hasOutputTool),
  };
}
