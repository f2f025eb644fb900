import type { ModelCall } from "@trust-boundary/contract";
import { isMessage, toArgs } from "../core/to-json.ts";

/** The calls in a graph's output that have no result. Its client may carry them out. */
export function unansweredCalls(output: unknown): ModelCall[] {
  const parts = isMessage(output) || Array.isArray(output) ? [output] : Object.values(Object(output));
  const messages = parts.flat().filter(isMessage);
  const answered = new Set(messages.map(({ tool_call_id }) => tool_call_id));
  return messages
    .flatMap(({ tool_calls = [] }) => tool_calls as { id?: string; name: string; args: unknown }[])
    .flatMap(({ id, name, args }) => (id && name && !answered.has(id) ? { id, tool: name, args: toArgs(args) } : []));
}
