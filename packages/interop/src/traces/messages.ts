// Chat messages as the conventions, LangChain and the providers' own APIs spell them.
import type { Json } from "@trust-boundary/contract";
import { deepEqual, isObject } from "@trust-boundary/evaluator";
import { providerCallOf, ranAtProvider } from "./provider-calls.ts";
import { type Arguments, argumentsFrom, field, listOf, opened, textIn } from "./values.ts";

export interface ToolCall extends Arguments {
  tool: string;
  id?: string;
  /** Present if the provider ran it. */
  ran?: { result?: Json };
}

export interface Message {
  role: "user" | "assistant" | "other";
  text: string;
  calls: ToolCall[];
  /** For a tool's message, the call that it answers. */
  answers?: string;
}

const ENVELOPES = ["messages", "choices", "candidates", "generations", "output", "contents", "message"];
const CALL_TYPE = /(?:^|[_-])(?:call|tool_use)$/;
const ROLES: [RegExp, Message["role"]][] = [
  [/^(?:user|human)(?:message)?(?:chunk)?$/i, "user"],
  [/^(?:assistant|ai|model)(?:message)?(?:chunk)?$/i, "assistant"],
];

function callOf(item: Json): ToolCall {
  const call = field(item, "tool_call", "function_call", "functionCall") ?? item;
  const inner = field(call, "function") ?? call;
  return {
    // A tool that runs at the provider may have only a type.
    tool: textIn(inner, "name", "toolName") ?? textIn(call, "type") ?? "unnamed",
    id: textIn(call, "call_id", "toolCallId", "id"),
    ...argumentsFrom(field(inner, "arguments", "args", "input")),
  };
}

function isCall(part: Json): boolean {
  return CALL_TYPE.test(textIn(part, "type") ?? "") || isObject(field(part, "function_call", "functionCall"));
}

function isSameCall(a: ToolCall, b: ToolCall): boolean {
  // LangChain's own block for a provider's call may rename the tool.
  if (a.ran && b.ran && a.id && a.id === b.id) return true;
  return a.tool === b.tool && (a.id && b.id ? a.id === b.id : deepEqual(a.args, b.args));
}

function textOf(part: Json): string {
  if (typeof part === "string") return part;
  const inner = field(part, "message_content") ?? part;
  return /text$/.test(textIn(inner, "type") ?? "text") ? (textIn(inner, "text", "content") ?? "") : "";
}

function messageOf(item: Json): Message {
  const body = field(item, "kwargs", "data") ?? item;
  const names = [field(body, "role"), field(body, "type"), field(item, "type"), listOf(field(item, "id")).at(-1)];
  const role = ROLES.find(([pattern]) => names.some((name) => typeof name === "string" && pattern.test(name)))?.[1];
  const parts = ["parts", "content", "contents"].flatMap((key) => listOf(field(body, key)));
  const extra = field(body, "additional_kwargs");
  const raw = [listOf(field(field(body, "response_metadata"), "output")), listOf(field(extra, "tool_outputs"))];
  const blocks = [body, ...parts];
  const asked = [
    listOf(opened(field(body, "tool_calls", "toolCalls") ?? null)),
    listOf(field(body, "invalid_tool_calls")),
    listOf(field(extra, "tool_calls")),
    blocks.filter(isCall),
  ].map((place) => place.filter((item) => !ranAtProvider(item)).map(callOf));
  const isNew = ({ id }: ToolCall): boolean => !id || !asked.flat().some((call) => call.id === id);
  // LangChain keeps the same calls in several places. Those that say that a call ran come first.
  const places = [
    ...[...raw, blocks, listOf(opened(field(body, "tool_calls") ?? null))].map((place) =>
      place.filter(ranAtProvider).map((item) => providerCallOf(item, parts)),
    ),
    ...asked,
    ...raw.map((place) =>
      place
        .filter((item) => isCall(item) && !ranAtProvider(item))
        .map(callOf)
        .filter(isNew),
    ),
  ];
  const calls: ToolCall[] = [];
  for (const place of places) {
    const fresh = place.filter((call) => !calls.some((kept) => isSameCall(kept, call)));
    for (const call of fresh) calls.push(call);
  }
  const answers = textIn(body, "tool_call_id");
  const isResult =
    answers ||
    parts.some(
      (part) =>
        /result|response/.test(textIn(part, "type") ?? "") || field(part, "function_response", "functionResponse"),
    );
  return {
    role: calls.length > 0 ? "assistant" : isResult ? "other" : (role ?? "other"),
    text: parts.map(textOf).join(""),
    calls,
    answers,
  };
}

/** The messages in an opened value, or none if it has some other shape. */
export function messagesIn(value: Json | undefined): Message[] {
  if (Array.isArray(value)) return value.flatMap(messagesIn);
  if (!isObject(value)) return [];
  if (field(value, "role", "kwargs", "tool_calls") !== undefined || isCall(value)) return [messageOf(value)];
  const content = field(value, "content");
  const inner = isObject(content) ? content : field(value, ...ENVELOPES);
  if (typeof inner === "object") return messagesIn(inner);
  return field(value, "content", "parts") !== undefined || field(field(value, "data"), "content") !== undefined
    ? [messageOf(value)]
    : [];
}

/** What comes before the user's last message belongs to earlier traces. */
export function callsOfThisTurn(messages: Message[]): ToolCall[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1).flatMap(({ calls }) => calls);
}
