// Reads the calls that the model's provider ran. They have no span, so the reply is their only record.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { argumentsFrom, type ToolCall } from "./tool-call.ts";
import { asList, field, textIn } from "./values.ts";

const PROVIDER_CALL_TYPE =
  /^(?:(?:mcp|server)_tool_(?:use|call)|(?:mcp|web_search|file_search|code_interpreter|image_generation)_call)$/;
const RESULTS = ["output", "outputs", "result", "results"];
const NOT_ARGUMENTS = ["type", "id", "status", ...RESULTS];

export function ranAtProvider(item: Json): boolean {
  return (
    PROVIDER_CALL_TYPE.test(textIn(item, "type") ?? "") ||
    (field(item, "providerExecuted") === true && field(item, "type") === "tool-call")
  );
}

/** A built-in tool has no name, and its arguments are the item's own fields. */
function argumentsOf(item: Json): Json | undefined {
  const given = field(item, "arguments", "args", "input", "action");
  if (given !== undefined || textIn(item, "name") || !isObject(item)) return given;
  const own = Object.entries(item).filter(([key]) => !NOT_ARGUMENTS.includes(key));
  return own.length > 0 ? Object.fromEntries(own) : undefined;
}

/** `siblings` are the other blocks of the call's message, one of which may be its result. */
export function providerCallOf(item: Json, siblings: Json[]): ToolCall {
  const id = textIn(item, "id", "toolCallId");
  const answer = id && siblings.find((block) => textIn(block, "tool_use_id", "tool_call_id") === id);
  return {
    tool: textIn(item, "name", "toolName") ?? (textIn(item, "type") ?? "").replace(/_call$/, ""),
    id,
    ...argumentsFrom(argumentsOf(item)),
    ran: { result: field(item, ...RESULTS) ?? field(answer, "content", "output") },
  };
}

/** Whether a recorded reply has the provider's own list of what it did. Only then does no call there mean none ran. */
export function keepsProviderOutput(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some(keepsProviderOutput);
  const metadata = field(value, "response_metadata");
  const raw = field(value, "object") === "response" ? value : metadata;
  if (Array.isArray(field(raw, "output")) || field(metadata, "model_provider") === "anthropic") return true;
  return asList(field(value, "generations", "message", "kwargs")).some(keepsProviderOutput);
}
