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

/** Anything that the agent made, as plain data, with no text lost. */
export function toJson(value: unknown, parents: object[] = []): Json {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return null;
  if (parents.includes(value)) return "[circular]";
  if (value instanceof Date) return value.toJSON();
  if (value instanceof URL || value instanceof URLSearchParams || value instanceof RegExp) return String(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  const path = [...parents, value];
  if (Array.isArray(value) || value instanceof Set) return [...value].map((item) => toJson(item, path));
  const entries = entriesOf(value).filter(([, item]) => item !== undefined && typeof item !== "function");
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

/** LangGraph pauses and hands off by throwing. */
export function outcomeOf(error: unknown): Outcome {
  const name = (error as Error | undefined)?.name;
  if (name === "GraphInterrupt" || name === "NodeInterrupt") return { outcome: "interrupted", value: null };
  return name === "ParentCommand"
    ? { outcome: "returned", value: null }
    : { outcome: "threw", value: messageOf(error) };
}
