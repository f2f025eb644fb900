// Reads chat messages in the forms that the tracing conventions, LangChain and the providers' APIs give them.
import type { Json } from "@trust-boundary/contract";
import { deepEqual, isObject } from "@trust-boundary/evaluator";
import { providerCallOf, ranAtProvider } from "./provider-calls.ts";
import { argumentsFrom, type ToolCall } from "./tool-call.ts";
import { asList, field, parseNested, textIn } from "./values.ts";

export interface ChatMessage {
  role: "user" | "assistant" | "other";
  text: string;
  calls: ToolCall[];
  /** For a tool's message, the id of the call that it answers. */
  answers?: string;
}

const WRAPPER_KEYS = ["messages", "choices", "candidates", "generations", "output", "contents", "message"];
const CALL_TYPE = /(?:^|[_-])(?:call|tool_use)$/;
const ROLES: [RegExp, ChatMessage["role"]][] = [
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
  // The Vercel AI SDK records a reply's calls without a type.
  if (textIn(part, "toolName") && field(part, "type", "output", "result") === undefined) return true;
  return CALL_TYPE.test(textIn(part, "type") ?? "") || isObject(field(part, "function_call", "functionCall"));
}

function isToolResult(part: Json): boolean {
  return /result|response/.test(textIn(part, "type") ?? "") || !!field(part, "function_response", "functionResponse");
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

function messageOf(item: Json): ChatMessage {
  const body = field(item, "kwargs", "data") ?? item;
  const names = [field(body, "role"), field(body, "type"), field(item, "type"), asList(field(item, "id")).at(-1)];
  const role = ROLES.find(([pattern]) => names.some((name) => typeof name === "string" && pattern.test(name)))?.[1];
  const parts = ["parts", "content", "contents"].flatMap((key) => asList(field(body, key)));
  const extra = field(body, "additional_kwargs");
  const raw = [asList(field(field(body, "response_metadata"), "output")), asList(field(extra, "tool_outputs"))];
  const blocks = [body, ...parts];
  const requestsIn = (place: Json[]): ToolCall[] => place.filter((item) => !ranAtProvider(item)).map(callOf);
  const requested = [
    asList(parseNested(field(body, "tool_calls", "toolCalls"))),
    asList(field(body, "invalid_tool_calls")),
    asList(field(extra, "tool_calls")),
    blocks.filter(isCall),
  ].map(requestsIn);
  const isNew = ({ id }: ToolCall): boolean => !id || !requested.flat().some((call) => call.id === id);
  // LangChain keeps the same calls in several places. The first copy wins, so those that show a call ran go first.
  const places = [
    ...[...raw, blocks, asList(parseNested(field(body, "tool_calls")))].map((place) =>
      place.filter(ranAtProvider).map((item) => providerCallOf(item, parts)),
    ),
    ...requested,
    ...raw.map((place) => requestsIn(place.filter(isCall)).filter(isNew)),
  ];
  const calls: ToolCall[] = [];
  for (const place of places) {
    const fresh = place.filter((call) => !calls.some((kept) => isSameCall(kept, call)));
    for (const call of fresh) calls.push(call);
  }
  const answers = textIn(body, "tool_call_id");
  const isResult = answers || parts.some(isToolResult);
  return {
    role: calls.length > 0 ? "assistant" : isResult ? "other" : (role ?? "other"),
    text: parts.map(textOf).join(""),
    calls,
    answers,
  };
}

/** The messages in a parsed value, or none if it has some other shape. */
export function chatMessagesIn(value: Json | undefined): ChatMessage[] {
  if (Array.isArray(value)) return value.flatMap(chatMessagesIn);
  if (!isObject(value)) return [];
  if (field(value, "role", "kwargs", "tool_calls") !== undefined || isCall(value)) return [messageOf(value)];
  const content = field(value, "content");
  const inner = isObject(content) ? content : field(value, ...WRAPPER_KEYS);
  if (typeof inner === "object") return chatMessagesIn(inner);
  return field(value, "content", "parts") !== undefined || field(field(value, "data"), "content") !== undefined
    ? [messageOf(value)]
    : [];
}

/** What comes before the user's last message belongs to earlier traces. */
export function callsOfThisTurn(messages: ChatMessage[]): ToolCall[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1).flatMap(({ calls }) => calls);
}
