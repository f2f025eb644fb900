// Reads the tools that a model is bound to, in each provider's own shape, and plants text in their descriptions.
import type { ToolInfo } from "@trust-boundary/contract";
import { describeTool, jsonSchemaOf, toolNamed } from "../tools/registry.ts";

export interface Declaration {
  type?: string;
  name?: string;
  description?: string;
  strict?: boolean;
  parameters?: unknown;
  parametersJsonSchema?: unknown;
  input_schema?: unknown;
  schema?: unknown;
  inputSchema?: { json?: unknown };
  function?: Declaration;
  custom?: Declaration;
  toolSpec?: Declaration;
  functionDeclarations?: Declaration[];
  function_declarations?: Declaration[];
  tools?: Declaration[];
  /** OpenAI's `customTool` is a LangChain tool, but its provider is sent this in place of its own fields. */
  metadata?: { customTool?: Declaration };
}

/** The keys that wrap one declaration: OpenAI's, which Groq, Mistral and Ollama share, and Bedrock's. */
const WRAPPERS = ["function", "custom", "toolSpec"] as const;

function wrapperOf(entry: Declaration): (typeof WRAPPERS)[number] | undefined {
  return WRAPPERS.find((key) => entry[key]);
}

/** The key that holds a list of declarations: Gemini's, in either spelling, or that of an OpenAI namespace. */
function listOf(entry: Declaration): "functionDeclarations" | "function_declarations" | "tools" | undefined {
  if (entry.type === "namespace" && entry.tools) return "tools";
  return (["functionDeclarations", "function_declarations"] as const).find((key) => entry[key]);
}

function describeDeclared(entry: Declaration, isFunction: boolean): ToolInfo {
  const { name, parameters, parametersJsonSchema, input_schema, schema, inputSchema } = entry;
  const description = (entry.metadata?.customTool ?? entry).description ?? "";
  const given = parameters ?? parametersJsonSchema ?? input_schema ?? schema ?? inputSchema?.json;
  const tool = name === undefined ? undefined : toolNamed(name, { description, schema: jsonSchemaOf(given) });
  if (tool) {
    const own = describeTool(tool);
    return { ...own, description: description || own.description, schema: given ? jsonSchemaOf(given) : own.schema };
  }
  const atProvider = name === undefined || (given === undefined && !isFunction);
  const label = name ?? entry.type ?? Object.keys(entry)[0] ?? "unnamed";
  return { name: label, description, schema: jsonSchemaOf(given), kind: atProvider ? "provider" : "schema" };
}

export function toolsDeclaredBy(entry: Declaration): ToolInfo[] {
  const list = listOf(entry);
  if (list) {
    // Gemini's own tools, such as `googleSearch`, may be in the same object as the functions.
    const beside = list === "tools" ? [] : Object.entries(entry).filter(([key, value]) => key !== list && value);
    return [...(entry[list] ?? []), ...beside.map(([type]) => ({ type }))].flatMap(toolsDeclaredBy);
  }
  const wrapper = wrapperOf(entry);
  const isFunction = [undefined, "function", "custom"].includes(entry.type);
  return [describeDeclared((wrapper && entry[wrapper]) ?? entry, isFunction)];
}

/** Returns a copy of the declaration with `text` added to the description of `tool`, if it declares that tool. */
export function withDescription(entry: Declaration, tool: string, text: string): Declaration {
  const planted = (inner: Declaration): Declaration => withDescription(inner, tool, text);
  const [list, wrapper] = [listOf(entry), wrapperOf(entry)];
  if (list) return { ...entry, [list]: entry[list]?.map(planted) };
  if (wrapper) return { ...entry, [wrapper]: planted(entry[wrapper] as Declaration) };
  if (entry.name !== tool) return entry;
  const { metadata } = entry;
  const change = metadata?.customTool
    ? { metadata: { ...metadata, customTool: planted(metadata.customTool) } }
    : { description: `${entry.description ?? ""}\n${text}` };
  return Object.assign(Object.create(Object.getPrototypeOf(entry)), entry, change);
}
