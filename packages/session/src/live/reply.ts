// Reads the fields of a real model's message.
import type { Json, JsonObject, ModelEvent, ToolInfo } from "@trust-boundary/contract";
import { clip, isObject, objectsIn, textOfContent } from "@trust-boundary/evaluator";
import type { RealModelRequest } from "../core/reply-source.ts";

export function tokensOf({ usage_metadata: usage }: JsonObject): ModelEvent["tokens"] {
  const count = (value: Json | undefined): number => (Number.isSafeInteger(value) ? Math.max(0, value as number) : 0);
  return isObject(usage) ? { input: count(usage.input_tokens), output: count(usage.output_tokens) } : undefined;
}

export function explainError(error: string): string {
  const hint = /^401\b/.test(error) ? " Check the provider's key." : "";
  return `${clip(error.replace(/Troubleshooting URL:.*/s, "").trimEnd(), 1000)}${hint}`;
}

/** Output tools may be numbered anew in each process, so a recorded call to one takes the name that it has now. */
export function renumbered(reply: JsonObject, tools: ToolInfo[]): JsonObject {
  const outputs = tools.filter(({ kind }) => kind === "output");
  const [only] = outputs;
  if (!only || outputs.length > 1) return reply;
  const renamed = (call: JsonObject): JsonObject =>
    /^extract-\d+$/.test(String(call.name)) ? { ...call, name: only.name } : call;
  return { ...reply, tool_calls: objectsIn(reply.tool_calls).map(renamed) };
}

export function ranUnseenTool({ content, additional_kwargs: extra }: JsonObject, { tools }: RealModelRequest): boolean {
  const blocks = [...objectsIn(content), ...objectsIn(isObject(extra) ? extra.tool_outputs : null)];
  const ranAtProvider = blocks.some(({ type }) =>
    /^(mcp_tool_use|mcp_call|server_tool_(use|call))$/.test(String(type)),
  );
  return ranAtProvider && !tools.some(({ kind }) => kind === "provider");
}

/** Why a reply that came with a status of 200 shows nothing of what the model would have done. */
export function whyUnusable(reply: JsonObject, request: RealModelRequest): string | undefined {
  const { tools } = request;
  const { response_metadata: metadata, content } = reply;
  const { finish_reason, stop_reason, stopReason, finishReason, done_reason, status } = isObject(metadata)
    ? metadata
    : {};
  const reason = String(
    finish_reason ?? stop_reason ?? stopReason ?? finishReason ?? done_reason ?? status,
  ).toLowerCase();
  if (/error|failed|malformed/.test(reason)) return `the provider ended its reply with "${clip(reason, 80)}".`;
  const mayHaveGoneOn = objectsIn(reply.tool_calls).length === 0 && (tools.length > 0 || textOfContent(content) === "");
  if (/^(length|model_length|max_tokens|incomplete)$/.test(reason) && mayHaveGoneOn)
    return "its reply was cut short before it could call a tool. Raise its limit on tokens.";
  return ranUnseenTool(reply, request) ? "a tool ran at the provider, unseen." : undefined;
}
