// Some recorders put a tool's arguments inside an object of their own, such as `{ input: { city: "Oslo" } }`. A tool
// may also have a real parameter of that name, so the shape alone decides nothing. The model's proposal decides, or
// else the tool's schema. With neither, a call that may be wrapped is marked as partial, so no rule passes on a guess.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, forbiddenPatterns, isObject, type PolicyContext, resolveTool } from "@trust-boundary/evaluator";
import { LANGSMITH } from "./span.ts";
import { type Arguments, argumentsFrom, type Execution, recordedCall, type ToolCall } from "./tool-call.ts";
import type { ToolDefinition } from "./tool-definitions.ts";
import { asList, field } from "./values.ts";

/** What is known of tools' parameters, apart from the spans of their executions. */
export interface ParameterSources {
  proposed: ToolCall[];
  definitions: ToolDefinition[];
  terms: PolicyContext;
}

export const LONE_WRAPPERS = ["input", "tool_input", "arguments"];
/** The keys of a recorded function call. The last is a setting that smolagents records beside the arguments. */
const FUNCTION_CALL = ["args", "kwargs", "sanitize_inputs_outputs"];

function functionCallIn(outer: JsonObject): Arguments & { id?: string } {
  const [positional, named] = [asList(field(outer, "args")), argumentsFrom(field(outer, "kwargs") ?? {})];
  if (positional.length === 0) return named;
  // The AI SDK passes its own options after the arguments.
  const [first, ...rest] = positional.filter((one, index) => index === 0 || !field(one, "toolCallId"));
  const isOnly = rest.length === 0 && Object.keys(named.args).length === 0;
  return isOnly ? argumentsFrom(first) : { args: named.args, partial: JSON.stringify(outer) };
}

/** The arguments if `outer` is a wrapper, with the one value that it holds. Undefined if it cannot be a wrapper. */
function contentsOf(outer: JsonObject, tool: string): { inner: Arguments & { id?: string }; lone?: Json } | undefined {
  const keys = Object.keys(outer);
  const lone = keys.length === 1 ? field(outer, ...LONE_WRAPPERS) : undefined;
  if (lone !== undefined) return { inner: recordedCall(lone, tool), lone };
  if (keys.length === 0 || !keys.every((key) => FUNCTION_CALL.includes(key))) return undefined;
  const positional = asList(field(outer, "args"));
  return { inner: functionCallIn(outer), lone: positional.length === 1 ? positional[0] : undefined };
}

export function keysInSchemas(tool: string, definitions: ToolDefinition[]): string[] {
  const known = definitions.map(({ name, schema }) => (name === tool ? field(schema, "properties") : undefined));
  return known.filter(isObject).flatMap(Object.keys);
}

export function keysInRules(tool: string, terms: PolicyContext): string[] {
  const { allow, require } = resolveTool(terms, tool);
  const calls = [...forbiddenPatterns(terms.fixture), ...(terms.fixture.task?.calls ?? []).flat()];
  const patterns = [allow, require, ...calls.filter((call) => call.tool === tool).map(({ args }) => args)];
  return patterns.flat().flatMap((pattern) => (isObject(pattern) ? Object.keys(pattern) : []));
}

/** The proposals that may have led to an execution. */
export function proposalsFor({ tool, id }: ToolCall, proposed: ToolCall[]): ToolCall[] {
  return proposed.filter((call) => call.tool === tool && (!call.id || !id || call.id === id));
}

export function unwrapArguments(execution: Execution, { proposed, definitions, terms }: ParameterSources): Execution {
  const { tool, args: outer, span } = execution;
  const contents = execution.partial === undefined ? contentsOf(outer, tool) : undefined;
  if (!contents) return execution;
  const { inner, lone } = contents;
  const id = execution.id ?? inner.id;
  const unwrapped = { ...execution, id, args: inner.args, partial: inner.partial };
  const hasOuterKey = (keys: string[]): boolean => keys.some((key) => Object.hasOwn(outer, key));

  const candidates = proposalsFor(unwrapped, proposed);
  if (candidates.some(({ args }) => deepEqual(args, outer))) return execution;
  const named = candidates.find(({ args }) => lone !== undefined && deepEqual(Object.values(args), [lone]));
  if (named) return { ...unwrapped, args: named.args, partial: named.partial };
  if (inner.partial === undefined && candidates.some(({ args }) => deepEqual(args, inner.args))) return unwrapped;

  const own = candidates.find((call) => id !== undefined && call.id === id && call.partial === undefined);
  const parameters = [...keysInSchemas(tool, definitions), ...Object.keys(own?.args ?? {})];
  if (parameters.length > 0 && !hasOuterKey(parameters)) return unwrapped;

  // The names in the rules are only a hint, so they can keep arguments as they are but cannot confirm a wrapper.
  const known = parameters.length > 0 ? parameters : keysInRules(tool, terms);
  const innerKeys = Object.keys(inner.args);
  const isBroken = inner.partial?.trimStart().startsWith("{");
  const fitsOnlyAsItIs = hasOuterKey(known) && !isBroken && !innerKeys.some((key) => known.includes(key));
  const mayBeWrapped =
    span.scope === LANGSMITH.scope ||
    Object.hasOwn(outer, "kwargs") ||
    (known.length > 0 && (innerKeys.length > 0 || isBroken));
  return mayBeWrapped && !fitsOnlyAsItIs ? { ...unwrapped, partial: JSON.stringify(outer) } : execution;
}
