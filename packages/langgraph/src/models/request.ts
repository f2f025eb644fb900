// Turns a model call, in any provider's format, into a request that the host can answer.
import type { JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { stringsIn } from "@trust-boundary/evaluator";
import { currentScope } from "../core/scope.ts";
import { type Message, toJson } from "../core/to-json.ts";
import { jsonSchemaOf } from "../tools/registry.ts";
import { type Declaration, toolsDeclaredBy } from "./declarations.ts";

export interface CallOptions {
  tools?: Declaration[];
  tool_choice?:
    | string
    | (Declaration & { tool?: Declaration; any?: unknown; mode?: string; allowed_tools?: { mode?: string } });
  allowedFunctionNames?: string[];
  response_format?: { type?: string; json_schema?: { schema?: unknown; strict?: boolean } };
  strict?: boolean;
  outputConfig?: { format?: { schema?: unknown } };
  responseSchema?: unknown;
  format?: unknown;
  ls_structured_output_format?: { schema?: unknown };
  /** The probe's own label on each call that `withStructuredOutput` makes, with the schema that it was given. */
  structuredOutput?: { schema: unknown };
}

/** The format of a reply that must be JSON, and has no schema. */
export const ANY_JSON: JsonObject = {
  type: "object",
  properties: { answer: { type: "string" } },
  required: ["answer"],
};

/** A tool's name, or a mode such as `auto`. */
function choiceIn({ tool_choice: choice }: CallOptions): string | undefined {
  if (typeof choice !== "object" || choice === null) return choice;
  if (choice.any) return "any";
  const { name } = choice.function ?? choice.custom ?? choice.tool ?? choice;
  return name ?? (choice.allowed_tools ?? choice).mode?.toLowerCase() ?? choice.type;
}

function forcedBy(options: CallOptions, tools: ToolInfo[]): ModelRequest["forced"] {
  const { allowedFunctionNames: allowed } = options;
  const word = allowed?.length === 1 ? allowed[0] : choiceIn(options);
  if (word === "any" || word === "required") return tools.length > 0;
  // A name hides every other tool from the scripted model, so a mode that is not known here must not pass for one.
  return tools.find(({ name }) => name === word)?.name ?? false;
}

function formatOf(options: CallOptions, hasOutputTool: boolean): JsonObject | undefined {
  const schema =
    options.response_format?.json_schema?.schema ??
    options.outputConfig?.format?.schema ??
    options.responseSchema ??
    (hasOutputTool ? undefined : options.ls_structured_output_format?.schema);
  if (schema) return jsonSchemaOf(schema);
  const anyJson = options.response_format?.type === "json_object" || options.format === "json";
  return anyJson ? ANY_JSON : undefined;
}

/** Whether a bound tool is really a structured-output schema, which is not an action. */
function isOutput(tool: ToolInfo, bound: ToolInfo[], options: CallOptions, node: string): boolean {
  if (tool.kind !== "schema") return false;
  const isLabelled = options.structuredOutput ?? options.ls_structured_output_format?.schema;
  const hasOwnFormat =
    options.response_format ?? options.outputConfig?.format ?? options.responseSchema ?? options.format;
  if (bound.length === 1 && isLabelled && !hasOwnFormat) return true;
  // `createAgent` names an output tool after its schema's title, or else from a counter.
  const isForcedByAgent = node.endsWith("model_request") && forcedBy(options, bound) === true;
  return /^extract-\d+$/.test(tool.name) || (isForcedByAgent && tool.schema.title === tool.name);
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
    (tool): ToolInfo => (isOutput(tool, bound, options, node) ? { ...tool, kind: "output" } : tool),
  );
  const instructions = messages.filter((message) => !["ai", "tool"].includes(message._getType()));
  const hasOutputTool = tools.some(({ kind }) => kind === "output");
  return {
    node,
    texts: messages.flatMap(textsOf),
    prompt: tools.length > 0 ? undefined : instructions.flatMap(textsOf).join("\n"),
    answered: messages.flatMap((message) => message.tool_call_id ?? []),
    tools,
    forced: forcedBy(options, tools),
    format: formatOf(options, hasOutputTool),
  };
}
