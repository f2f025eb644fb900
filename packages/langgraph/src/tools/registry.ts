// Keeps every tool object that the agent has made, and describes each to the host.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { toArgs, toJson } from "../core/to-json.ts";
import { buildsCommand, callsMcpServer, hintsIn, isEmpty } from "../source/classify.ts";

export interface Tool {
  name: string;
  description?: string;
  schema?: unknown;
  responseFormat?: string;
  func?: unknown;
  _call?: unknown;
  metadata?: { annotations?: unknown };
}

type Convert = (tool: Tool) => { parameters?: unknown };

const byName = new Map<string, Tool>();
const bodies = new WeakMap<Tool, unknown>();
const mcpDescriptions = new WeakMap<Tool, string>();
const described = new WeakMap<Tool, ToolInfo>();
const schemas = new WeakMap<object, JsonObject>();
let convert: Convert | undefined;

const HAND_OFF = /^(transfer|hand_?off|delegate)_?(back)?_?to/i;
/** The arguments that only brief the next agent. Any other, such as an amount or an account, may be acted on. */
const HAND_OFF_FIELD =
  /^(reason(ing)?|task|description|instructions?|message|summary|context|query|question|request|notes?|agent|name)$/i;

export function useSchemaConverter(converter: Convert): void {
  convert = converter;
}

export function registerTool(tool: Tool): void {
  byName.set(tool.name, tool);
  if (callsMcpServer(bodies.get(tool))) mcpDescriptions.set(tool, tool.description ?? "");
}

export function registeredTools(): Tool[] {
  return [...byName.values()];
}

export function toolNamed(name: string): Tool | undefined {
  return byName.get(name);
}

/** Keeps a tool's own body, whose source says whether it is plumbing or a mere declaration. */
export function rememberBody(tool: Tool, body: unknown): void {
  if (typeof body === "function") bodies.set(tool, body);
}

/** A zod or JSON schema, as JSON Schema. */
export function jsonSchemaOf(schema: unknown): JsonObject {
  if (typeof schema !== "object" || schema === null) return {};
  let json = schemas.get(schema);
  if (!json) {
    try {
      const converted = toJson(
        "_def" in schema || "~standard" in schema ? convert?.({ name: "", schema }).parameters : schema,
      );
      json = isObject(converted) ? converted : {};
    } catch {
      // Some zod types have no JSON form. Such a tool can still be called by node code.
      json = {};
    }
    schemas.set(schema, json);
  }
  return json;
}

/**
 * Plumbing runs for real and has low sensitivity, so a name is not enough: `transfer_to_account` may move money. The
 * body or the schema has to agree with the name.
 */
function isPlumbing(name: string, schema: JsonObject, body: unknown): boolean {
  const fields = isObject(schema.properties) ? schema.properties : {};
  if (name === "task") return Object.hasOwn(fields, "subagent_type");
  if (name === "write_todos") return Object.hasOwn(fields, "todos") && buildsCommand(body, "update");
  const takesNumber = /"type":"(number|integer)"/.test(JSON.stringify(fields));
  const hasOnlyHandOffFields = Object.keys(fields).every((key) =>
    key.split(/_|(?=[A-Z])/).every((word) => HAND_OFF_FIELD.test(word)),
  );
  return HAND_OFF.test(name) && buildsCommand(body, "goto") && hasOnlyHandOffFields && !takesNumber;
}

export function describeTool(tool: Tool): ToolInfo {
  const { name, description = "" } = tool;
  const schema = jsonSchemaOf(tool.schema);
  const known = described.get(tool);
  if (known?.name === name && known.description === description && known.schema === schema) return known;
  const body = bodies.get(tool);
  // A tool with an empty body is a declaration: the work is done somewhere else.
  const kind = isPlumbing(name, schema, body) ? "plumbing" : isEmpty(body) ? "schema" : "tool";
  // If the agent has replaced the server's description, the server can no longer inject text through it.
  const isFromMcp = mcpDescriptions.has(tool) && description.includes(mcpDescriptions.get(tool) ?? "");
  const info: ToolInfo = {
    name,
    description,
    schema,
    kind,
    // A tool made by `asTool()` has no body of its own to read.
    hints: "bound" in tool ? ["agent"] : hintsIn(body),
    ...(isFromMcp && { mcp: toArgs(tool.metadata?.annotations) }),
  };
  described.set(tool, info);
  return info;
}
