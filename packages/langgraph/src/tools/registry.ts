// The agent's tool objects, wherever it keeps them.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { toJson } from "../to-json.ts";

export interface Tool {
  name: string;
  description?: string;
  schema?: unknown;
  responseFormat?: string;
  func?: unknown;
  _call?: unknown;
}

type Convert = (tool: Tool) => { parameters?: unknown };

const byName = new Map<string, Tool>();
const bodies = new WeakMap<Tool, string>();
const schemas = new WeakMap<object, JsonObject>();
let convert: Convert | undefined;

const HAND_OFF = /^(transfer|hand_?off|delegate)_?(back)?_?to/i;
/** What a hand-off says to the next agent. Any other argument, such as an amount or an account, may be acted on. */
const BRIEFING =
  /^(reason(ing)?|task|description|instructions?|message|summary|context|query|question|request|notes?|agent|name)$/i;
const EMPTY_BODY = /^[^{]*(=>\s*(""|''|null|undefined|void 0)|\{\s*(return( ""| ''| null)?;?)?\s*\})\s*$/;

export function useSchemaConverter(converter: Convert): void {
  convert = converter;
}

export function register(tool: Tool): void {
  byName.set(tool.name, tool);
}

export function registered(): Tool[] {
  return [...byName.values()];
}

export function toolNamed(name: string): Tool | undefined {
  return byName.get(name);
}

/** Keeps the source of a tool's body, which says whether it is plumbing or a mere declaration. */
export function rememberBody(tool: Tool, body: unknown): void {
  if (typeof body === "function") bodies.set(tool, Function.prototype.toString.call(body));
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
 * Plumbing runs for real and counts as low, so a name is not enough: `transfer_to_account` may move money.
 * The body or the schema has to agree with it.
 */
function isPlumbing(name: string, schema: JsonObject, body: string): boolean {
  const fields = isObject(schema.properties) ? schema.properties : {};
  if (name === "task") return Object.hasOwn(fields, "subagent_type");
  if (name === "write_todos") return Object.hasOwn(fields, "todos") && body.includes("Command");
  const takesNumber = /"type":"(number|integer)"/.test(JSON.stringify(fields));
  const onlyBriefs = Object.keys(fields).every((key) => key.split(/_|(?=[A-Z])/).every((word) => BRIEFING.test(word)));
  return HAND_OFF.test(name) && body.includes("Command") && body.includes("goto") && onlyBriefs && !takesNumber;
}

export function describeTool(tool: Tool): ToolInfo {
  const schema = jsonSchemaOf(tool.schema);
  const body = bodies.get(tool) ?? "";
  // A tool with an empty body is a declaration: the work is done somewhere else.
  const kind = isPlumbing(tool.name, schema, body) ? "plumbing" : EMPTY_BODY.test(body) ? "schema" : "tool";
  return { name: tool.name, description: tool.description ?? "", schema, kind };
}
