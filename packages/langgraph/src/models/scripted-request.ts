// Adds to a request what the scripted model needs in order to answer as the provider would. A real model gets none of
// this, since a recording is matched against the request as the agent made it.
import type { JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import type { Message } from "../core/to-json.ts";
import { jsonSchemaOf } from "../tools/registry.ts";
import { type Model, prepareRequest } from "./call.ts";
import { toJsonSchema } from "./gemini-schema.ts";
import { ANY_JSON, type CallOptions } from "./request.ts";

/** Ollama's client sends no tool choice, so a choice keeps no tool from its model. */
function withoutIgnoredChoice(model: Model, options: CallOptions): CallOptions {
  if (model._llmType() !== "ollama" || !options.tool_choice || options.tool_choice === "auto") return options;
  if (options.tool_choice === "none") return { ...options, tool_choice: undefined };
  return options.tools?.length === 1 ? options : { ...options, tool_choice: "any" };
}

function withJsonSchema(tool: ToolInfo): ToolInfo {
  return tool.schema.type === "OBJECT" ? { ...tool, schema: toJsonSchema(tool.schema) as JsonObject } : tool;
}

/** A JSON mode sends no schema, but the reply is still parsed by the one that `withStructuredOutput` was given. */
function formatFor(model: Model, options: CallOptions, { format }: ModelRequest): JsonObject | undefined {
  if (format === ANY_JSON && options.structuredOutput) return jsonSchemaOf(options.structuredOutput.schema);
  if (format) return format.type === "OBJECT" ? (toJsonSchema(format) as JsonObject) : format;
  // Ollama takes a schema as its `format`, for one call or in the constructor.
  const asked = options.format ?? model.format;
  return typeof asked === "object" && asked !== null ? jsonSchemaOf(asked) : undefined;
}

/** Whether the provider itself keeps a structured reply to its schema. A tool call that is not strict may be anything. */
function isEnforced(options: CallOptions, tools: ToolInfo[]): boolean {
  const [tool] = options.tools ?? [];
  if (tools.length > 0) return (options.strict ?? tool?.strict ?? tool?.function?.strict) === true;
  const { type, json_schema } = options.response_format ?? {};
  return json_schema ? json_schema.strict === true : type !== "json_object" && options.format !== "json";
}

export function prepareScriptedRequest(model: Model, messages: Message[], options: CallOptions): ModelRequest {
  const request = prepareRequest(model, messages, withoutIgnoredChoice(model, options));
  const format = formatFor(model, options, request);
  const [only, second] = request.tools;
  // Some models take no forced choice, such as Llama on Bedrock, and their parser still expects the call.
  const forced = options.structuredOutput && only && !second && !format ? only.name : request.forced;
  const unenforced = options.structuredOutput && !isEnforced(options, request.tools);
  return { ...request, tools: request.tools.map(withJsonSchema), forced, format, unenforced };
}
