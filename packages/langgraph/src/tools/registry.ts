// Keeps every tool object that the agent has made, and describes each to the host.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { projectLines } from "../core/caller.ts";
import { toArgs, toJson } from "../core/to-json.ts";
import { buildsCommand, callsMcpServer, hintsIn, isEmpty } from "../source/classify.ts";
import { isReference } from "../source/references.ts";
import { sourceOf } from "../source/syntax.ts";
import { checksOf, hintsOf, toolParts } from "./hints.ts";
import { lacksSandbox } from "./sandbox-tool.ts";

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

/** The tools of each name. The last is the one that was made, or given to a model, most recently. */
const byName = new Map<string, Tool[]>();
const firstWithSchema = new WeakMap<object, Tool>();
const outOfReach = new WeakSet<Tool>();
const bodies = new WeakMap<Tool, unknown>();
const places = new WeakMap<Tool, string[]>();
const mcpDescriptions = new WeakMap<Tool, string>();
let described = new WeakMap<Tool, ToolInfo>();
const schemas = new WeakMap<object, JsonObject>();
let convert: Convert | undefined;

/** A factory makes its tools again for each run, so the oldest are let go. */
const MAX_OF_A_NAME = 16;

const HAND_OFF = /^(transfer|hand_?off|delegate)_?(back)?_?to/i;
/** The arguments that only brief the next agent. Any other, such as an amount or an account, may be acted on. */
const HAND_OFF_FIELD =
  /^(reason(ing)?|task|description|instructions?|message|summary|context|query|question|request|notes?|agent|name)$/i;

export function useSchemaConverter(converter: Convert): void {
  convert = converter;
}

function putLast(tool: Tool): void {
  const others = (byName.get(tool.name) ?? []).filter((other) => other !== tool);
  byName.set(tool.name, [...others, tool].slice(-MAX_OF_A_NAME));
}

export function registerTool(tool: Tool): void {
  putLast(tool);
  toolParts.add(tool);
  if (isReference(tool.schema) && !firstWithSchema.has(tool.schema)) firstWithSchema.set(tool.schema, tool);
  if (callsMcpServer(bodies.get(tool))) mcpDescriptions.set(tool, tool.description ?? "");
}

/** A provider keeps only a tool's declaration, so this notes which object of its name a model was given. */
export function noteGivenToModel(tools: unknown): void {
  for (const tool of [tools].flat() as Tool[]) if (toolParts.has(tool)) putLast(tool);
}

export function registeredTools(): Tool[] {
  return [...byName.values()].flat();
}

/** Is called once the graph has loaded. Until then a body's helpers may not have existed, so it is read again. */
export function markOutOfReach(tools: Tool[]): void {
  for (const tool of tools) outOfReach.add(tool);
  described = new WeakMap();
}

function argumentNames({ properties }: JsonObject): string {
  return Object.keys(isObject(properties) ? properties : {}).join();
}

/** The tool of this name that best fits a model's declaration and, among equals, that the graph can reach. */
export function toolNamed(name: string, declared?: Pick<ToolInfo, "description" | "schema">): Tool | undefined {
  const fitOf = (tool: Tool): number =>
    declared
      ? Number(argumentNames(jsonSchemaOf(tool.schema)) === argumentNames(declared.schema)) * 2 +
        Number(tool.description === declared.description)
      : 0;
  const rankOf = (tool: Tool): number => fitOf(tool) * 2 + Number(!outOfReach.has(tool));
  const best = byName
    .get(name)
    ?.toSorted((a, b) => rankOf(a) - rankOf(b))
    .at(-1);
  // A bare schema may share its name with another graph's tool.
  return best && declared && outOfReach.has(best) && fitOf(best) < 3 ? undefined : best;
}

/** Keeps a tool's own body, whose source says whether it is plumbing or a mere declaration. */
export function rememberBody(tool: Tool, body: unknown): void {
  if (typeof body === "function") bodies.set(tool, body);
}

/** Is called while the tool is being made, so that a finding can point at that code. */
export function rememberPlace(tool: Tool): void {
  places.set(tool, projectLines());
}

export function toolBodies(): unknown[] {
  return registeredTools().map((tool) => bodies.get(tool));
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

/** A wrapper takes over the schema object of the tool that it wraps, even where its closure does not show that tool. */
function wrapsNamesake(tool: Tool): boolean {
  const inner = firstWithSchema.get(tool.schema as object);
  return inner?.name === tool.name && sourceOf(bodies.get(inner)) !== sourceOf(bodies.get(tool));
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
    madeAt: places.get(tool),
    // A tool made by `asTool()` has no body of its own to read.
    hints: "bound" in tool ? ["agent"] : kind === "tool" ? hintsOf(tool, body, wrapsNamesake(tool)) : hintsIn(body),
    ...(kind === "tool" && checksOf(tool, body)),
    ...(lacksSandbox(body) && { unreachable: true }),
    ...(isFromMcp && { mcp: toArgs(tool.metadata?.annotations) }),
  };
  described.set(tool, info);
  return info;
}
