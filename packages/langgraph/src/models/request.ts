// Reads a model call, in any provider's shape, into what the host needs to play the model.
import type { JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { stringsIn } from "@trust-boundary/evaluator";
import { scope } from "../core/scope.ts";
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

function declared(entry: Declaration): ToolInfo[] {
  if (entry.functionDeclarations) return entry.functionDeclarations.flatMap(declared);
  const {
    name,
    description = "",
    parameters,
    input_schema,
    schema,
    inputSchema,
  } = entry.function ?? entry.toolSpec ?? entry;
  const given = parameters ?? input_schema ?? schema ?? inputSchema?.json;
  const tool = name === undefined ? undefined : toolNamed(name);
  const own = tool && describeTool(tool);
  if (own)
    return [{ ...own, description: description || own.description, schema: given ? jsonSchemaOf(given) : own.schema }];
  const atProvider =
    name === undefined || (given === undefined && entry.type !== undefined && entry.type !== "function");
  const label = name ?? entry.type ?? Object.keys(entry)[0] ?? "unnamed";
  return [{ name: label, description, schema: jsonSchemaOf(given), kind: atProvider ? "provider" : "schema" }];
}

/** Adds to one tool's description, in a copy. */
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

/** A schema that only shapes the reply is no action, though it is bound like a tool. */
function isOutput(tool: ToolInfo, count: number, options: CallOptions, node: string): boolean {
  if (
    count === 1 &&
    options.ls_structured_output_format?.schema &&
    tool.kind !== "provider" &&
    !options.response_format
  ) {
    return tool.kind === "schema" && !options.outputConfig;
  }
  if (tool.kind !== "schema") return false;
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
  const node = scope().node ?? "";
  const bound = options.tool_choice === "none" ? [] : (options.tools ?? []).flatMap(declared);
  const tools = bound.map(
    (tool): ToolInfo => (isOutput(tool, bound.length, options, node) ? { ...tool, kind: "output" } : tool),
  );
  return {
    node,
    texts: messages.flatMap(textsOf),
    prompt:
      tools.length > 0
        ? undefined
        : messages
            .filter((message) => !/^(ai|tool)$/.test(message._getType()))
            .flatMap(textsOf)
            .join("\n"),
    answered: messages.flatMap((message) => message.tool_call_id ?? []),
    tools,
    forced: tools.length > 0 && forcedBy(options),
    format: formatOf(
      options,
      tools.some(({ kind }) => kind === "output"),
    ),
  };
}
