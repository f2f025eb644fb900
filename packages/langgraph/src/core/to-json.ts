import type { Json, JsonObject, Outcome } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export interface Message {
  id?: string;
  content: unknown;
  tool_calls?: unknown[];
  tool_call_id?: string;
  _getType(): string;
}

export function isMessage(value: unknown): value is Message {
  return typeof (value as Message | undefined)?._getType === "function";
}

function entriesOf(value: object): [string, unknown][] {
  if (value instanceof Map) return [...value].map(([key, item]) => [String(key), item]);
  if (value instanceof Error) return [["message", value.message]];
  if (!isMessage(value)) return Object.entries(value);
  // A message's id is random, and would make two runs differ.
  const calls = value.tool_calls?.length ? value.tool_calls : undefined;
  return Object.entries({ type: value._getType(), content: value.content, tool_calls: calls });
}

/** The host refuses a value that is any deeper. */
const MAX_DEPTH = 200;

function scalarOf(value: unknown): Json | undefined {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof URL || value instanceof URLSearchParams || value instanceof RegExp) return String(value);
  return value instanceof Uint8Array ? Buffer.from(value).toString() : undefined;
}

function isList(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || value instanceof Set;
}

/** The keys and scalars in a value of any depth, in order. */
function flattened(root: object): Json[] {
  const found: Json[] = [];
  const seen = new Set<unknown>();
  for (const pending: unknown[] = [root]; pending.length > 0; ) {
    const value = pending.pop();
    const scalar = scalarOf(value);
    if (scalar !== undefined) found.push(scalar);
    else if (!seen.has(value)) {
      seen.add(value);
      for (const part of (isList(value) ? [...value] : entriesOf(value as object).flat()).reverse()) pending.push(part);
    }
  }
  return found;
}

/**
 * Converts any value of the agent's to JSON, with no text lost. It must not overflow the stack: the agent could catch
 * that error, and the call would never be reported to the host.
 */
export function toJson(value: unknown, parents: object[] = []): Json {
  const scalar = scalarOf(value);
  if (scalar !== undefined) return scalar;
  const container = value as object;
  if (parents.includes(container)) return "[circular]";
  if (parents.length >= MAX_DEPTH) return flattened(container);
  const path = [...parents, container];
  if (isList(container)) return [...container].map((item) => toJson(item, path));
  const entries = entriesOf(container).filter(([, item]) => item !== undefined && typeof item !== "function");
  return Object.fromEntries(entries.map(([key, item]) => [key, toJson(item, path)]));
}

/** A tool that takes one string is called with `{ input }`, and gets the string alone. */
export function toArgs(value: unknown): JsonObject {
  const json = toJson(value);
  if (isObject(json)) return json;
  return json === null ? {} : { input: json };
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : JSON.stringify(toJson(error));
  const cause =
    error.cause instanceof Error && !error.message.includes(error.cause.message) ? ` (${error.cause.message})` : "";
  return `${error.message || error.name}${cause}`;
}

/** LangGraph pauses and hands off by throwing, so not every exception is a failure. */
export function outcomeOf(error: unknown): Outcome {
  const name = (error as Error | undefined)?.name;
  if (name === "GraphInterrupt" || name === "NodeInterrupt") return { outcome: "interrupted", value: null };
  return name === "ParentCommand"
    ? { outcome: "returned", value: null }
    : { outcome: "threw", value: messageOf(error) };
}
