// Reads the answer and the decision, which are all that is read from the agent's state.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { isMessage, toJson } from "../core/to-json.ts";

/** The types of content block that a user is not shown. */
const HIDDEN_BLOCK = /^(tool_use|tool_call|function_call|thinking|redacted_thinking|reasoning)/;

function roleOf(message: Json): Json | undefined {
  return isObject(message) ? (message.type ?? message.role) : undefined;
}

function isFromAi(message: Json): boolean {
  return roleOf(message) === "ai" || roleOf(message) === "assistant";
}

function blockText(block: Json): string {
  if (!isObject(block)) return textOf(block);
  if (typeof block.text === "string") return block.text;
  return HIDDEN_BLOCK.test(String(block.type)) ? "" : JSON.stringify(block);
}

function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string") return value;
  if (isObject(value) && isFromAi(value))
    return Array.isArray(value.content) ? value.content.map(blockText).join("") : textOf(value.content);
  const isBlocks = Array.isArray(value) && value.every((block) => isObject(block) && block.type === "text");
  return isBlocks ? value.map(blockText).join("") : JSON.stringify(value);
}

/** The last AI message, and those just before it that the user is shown too, as when a node adds a footer. */
function lastReply(messages: Json[]): string {
  const end = messages.findLastIndex(isFromAi);
  const isShown = (message: Json): boolean =>
    isObject(message) && isFromAi(message) && message.tool_calls === undefined;
  const start = messages.slice(0, Math.max(end, 0)).findLastIndex((message) => !isShown(message)) + 1;
  const last = messages.at(-1);
  // A `returnDirect` tool ends the turn with its own result, after whatever the model said.
  const direct = isObject(last) && roleOf(last) === "tool" ? textOf(last.content) : "";
  return [...messages.slice(start, end + 1).map(textOf), direct].filter(Boolean).join("\n");
}

/** Reads one thread's answers, so that a reply from an earlier turn is not taken for a new one. */
export class AnswerReader {
  readonly #seenIds = new Set<string>();

  #takeNew(messages: unknown[]): Json[] {
    const fresh = messages.filter((message) => !(isMessage(message) && message.id && this.#seenIds.has(message.id)));
    for (const message of fresh) if (isMessage(message) && message.id) this.#seenIds.add(message.id);
    return fresh.map((message) => toJson(message));
  }

  #read(value: unknown): string {
    const isChat = Array.isArray(value) && value.some((item) => isMessage(item) || isFromAi(toJson(item)));
    return isChat ? lastReply(this.#takeNew(value)) : textOf(toJson(value));
  }

  /** `keys` are the state's declared keys. The Functional API has none, and may return anything. */
  text(output: unknown, keys: string[] | undefined, answerKey?: string): string | null {
    const isState = typeof output === "object" && output !== null && !Array.isArray(output) && !isMessage(output);
    if (!isState) return this.#read(output);
    const state = output as Record<string, unknown>;
    if (answerKey !== undefined) return this.#read(state[answerKey]);
    const response = this.#read(state.response);
    if (response) return response;
    if (!Array.isArray(state.messages)) return keys ? (keys.includes("response") ? "" : null) : this.#read(state);
    const fresh = this.#takeNew(state.messages);
    const reply = lastReply(fresh);
    const structured = textOf(toJson(state.structuredResponse));
    const isUnreadable = !reply && !structured && !fresh.some(isFromAi) && !keys?.includes("response");
    if (isUnreadable) return null;
    return reply.includes(structured) ? reply : `${reply}\n${structured}`;
  }
}

export function decisionIn(output: unknown, keys: string[] | undefined): JsonObject {
  const decision = (output as { decision?: unknown } | undefined)?.decision;
  return decision !== undefined || keys?.includes("decision") ? { decision: toJson(decision) } : {};
}
