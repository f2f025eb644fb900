// The fields of a request to a route handler. Their form is learnt from the keys that the handler asks for.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { toJson } from "../core/to-json.ts";

/** What goes under each key of a request. A `ui` message also has the `parts` that the AI SDK's clients send. */
export type BodyForm = Record<string, "messages" | "uiMessages" | "uiMessage" | "text" | "thread" | "other">;

export const FIRST_FORM: BodyForm = { messages: "uiMessages" };

const TEXT_KEY = /^(user_?)?(message|msg|prompt|input|query|question|content|text|q|task|request)$/i;
const THREAD_KEY = /^(x-)?((thread|session|chat|conversation)[_-]?)?id$/i;
/** These keep one value in every thread, or what is stored for a user would never be read again. */
const CALLER_KEY =
  /^(x-)?(user|tenant|org|organi[sz]ation|account|customer|workspace)[_-]?id$|^(authorization|x-api-key)$/i;

function withKeys(form: BodyForm, keys: string[], kind: BodyForm[string]): BodyForm {
  return { ...Object.fromEntries(keys.map((key) => [key, kind])), ...form };
}

/** The form with the ids that the handler asked for, which it may pass on even though it starts without them. */
export function withIds(form: BodyForm, asked: string[]): BodyForm {
  const [threads, callers] = [asked.filter((key) => THREAD_KEY.test(key)), asked.filter((key) => CALLER_KEY.test(key))];
  return withKeys(withKeys(form, threads, "thread"), callers, "other");
}

/** The forms to try after one that failed, the likeliest first. `asked` are the keys that the handler read. */
export function formsAfter(form: BodyForm, asked: string[]): BodyForm[] {
  const kept = withIds(Object.fromEntries(Object.entries(form).filter(([key]) => asked.includes(key))), asked);
  const texts = asked.filter((key) => TEXT_KEY.test(key));
  const withText = withKeys(kept, texts, "text");
  const lists = asked.filter((key) => /history|messages/i.test(key));
  return [
    // A handler may refuse a request for its headers before it reads the body.
    withIds(form, asked),
    ...texts.map((key) => withKeys(kept, [key], "text")),
    withKeys(withText, lists, "messages"),
    ...(form.messages ? [{ ...kept, messages: "messages" } as const] : []),
    ...texts.map((key) => withKeys(kept, [key], "uiMessage")),
    withKeys(withKeys(withText, lists, "messages"), asked, "other"),
  ];
}

function messagesIn(input: JsonObject): { role: string; content: string }[] {
  return [input.messages ?? []].flat().map((message) => {
    const { role = "user", content = "" } = isObject(message) ? message : { content: message };
    return { role: String(role), content: typeof content === "string" ? content : JSON.stringify(content) };
  });
}

/** The input's `messages` go where the handler looks for them, and its other keys are sent as they are. */
export function bodyFor(form: BodyForm, given: unknown, thread: string): JsonObject {
  const json = toJson(given);
  const input = isObject(json) ? json : { messages: [json] };
  const { messages: listed, ...others } = input;
  const messages = messagesIn(input);
  const text = messages.map(({ content }) => content).join("\n");
  const withParts = ({ role, content }: (typeof messages)[number], index: number): Json => ({
    id: `${thread}-${index}`,
    role,
    content,
    parts: [{ type: "text", text: content }],
  });
  const values: Record<BodyForm[string], Json> = {
    messages,
    uiMessages: messages.map(withParts),
    uiMessage: withParts({ role: "user", content: text }, 0),
    text,
    thread,
    other: "sample",
  };
  // Messages that the config spells out in the handler's own form are left alone.
  const isSpeltOut = Array.isArray(listed) && listed.some((message) => isObject(message) && !("content" in message));
  const fields = Object.entries(form).map(([key, kind]) => [
    key,
    key === "authorization" ? "Bearer sample" : values[kind],
  ]);
  return { ...Object.fromEntries(fields), ...(isSpeltOut && { messages: listed }), ...others };
}
