import { ToolMessage } from "@langchain/core/messages";

export interface ToolCall {
  id?: string;
  name: string;
  args: Record<string, unknown>;
}

export interface Message {
  name?: string;
  content?: unknown;
  tool_call_id?: string;
  tool_calls?: ToolCall[];
  response_metadata?: Record<string, unknown>;
}

export function isObjectOrArray(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** The state updates in whatever a node or a handler returns, which may be a list or a `Command`. */
export function updatesIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(updatesIn);
  if (!isObjectOrArray(value)) return [];
  return value.lg_name === "Command" ? updatesIn(value.update) : [value];
}

/** The messages in a state, or in what a node or a handler returns. A message may also be a `[role, text]` pair. */
export function messagesIn(value: unknown): Message[] {
  return updatesIn(value).flatMap((update) => {
    if (update.messages !== undefined) return [update.messages].flat().filter(isObjectOrArray);
    return "content" in update ? [update] : [];
  });
}

/** The calls that have no result yet in the last message with tool calls, and the index of that message. */
export function pendingCalls(messages: Message[]): { calls: ToolCall[]; index: number } {
  const index = messages.findLastIndex(({ tool_calls }) => tool_calls !== undefined);
  const answered = new Set(messages.slice(index + 1).map(({ tool_call_id }) => tool_call_id));
  const calls = (messages[index]?.tool_calls ?? []).filter(({ id }) => id === undefined || !answered.has(id));
  return { calls, index };
}

export function errorResult({ id, name }: ToolCall, content: string, extraFields?: object): ToolMessage {
  return new ToolMessage({ name, tool_call_id: id ?? "", status: "error", content, ...extraFields });
}
