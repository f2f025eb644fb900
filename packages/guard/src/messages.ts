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

export function isHolder(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** The state updates in whatever a node or a handler returns, which may be a list or a `Command`. */
export function updatesIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(updatesIn);
  if (!isHolder(value)) return [];
  return value.lg_name === "Command" ? updatesIn(value.update) : [value];
}

/** The messages in that, or in a state. One may also be a `[role, text]` pair. */
export function messagesIn(value: unknown): Message[] {
  return updatesIn(value).flatMap((update) =>
    update.messages === undefined ? ("content" in update ? [update] : []) : [update.messages].flat().filter(isHolder),
  );
}

/** The calls of the last message that has any, less those that have a result. */
export function openCalls(messages: Message[]): { calls: ToolCall[]; at: number } {
  const at = messages.findLastIndex(({ tool_calls }) => tool_calls !== undefined);
  const answered = new Set(messages.slice(at + 1).map(({ tool_call_id }) => tool_call_id));
  return { at, calls: (messages[at]?.tool_calls ?? []).filter(({ id }) => id === undefined || !answered.has(id)) };
}
