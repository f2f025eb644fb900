// OpenAI's Responses API. Its server keeps what was said, and a request may name that in place of sending it again.
import type { ModelReply } from "@trust-boundary/contract";
import type { Message } from "../../core/to-json.ts";
import type { CallOptions } from "../request.ts";
import { eventStream, jsonFormat, messageFrom, newId, type Protocol } from "./protocol.ts";

interface Item {
  type?: string;
  id?: string;
  role?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  content?: unknown;
  output?: unknown;
  status?: string;
}

interface Body extends Pick<CallOptions, "tools" | "tool_choice"> {
  model?: string;
  instructions?: string;
  input?: string | Item[];
  prompt?: { id?: string; variables?: unknown };
  previous_response_id?: string;
  conversation?: string | { id: string };
  text?: { format?: { type: string; schema?: unknown } };
  stream?: boolean;
}

const usage = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

/** The items that the id of a response, of a conversation or of a single item stands for. */
const stored = new Map<string | undefined, Item[]>();

export function forgetResponses(): void {
  stored.clear();
}

function toMessage(item: Item): Message {
  if (item.role) return messageFrom(item.role, item.content);
  return "output" in item ? messageFrom("tool", item.output, item.call_id) : messageFrom("assistant", item);
}

function outputOf({ text, calls }: ModelReply): Item[] {
  const content = [{ type: "output_text", text, annotations: [], logprobs: [] }];
  const said = text || calls.length === 0 ? [{ type: "message", id: newId("msg"), role: "assistant", content }] : [];
  const made = calls.map(({ id, tool, args }) => ({
    type: "function_call",
    id: newId("fc"),
    call_id: id,
    name: tool,
    arguments: JSON.stringify(args),
  }));
  return [...said, ...made].map((item) => ({ ...item, status: "completed" }));
}

function eventsOf(item: Item, output_index: number): object[] {
  const at = { item_id: item.id, output_index };
  const between = (empty: Item, ...events: object[]): object[] => [
    { type: "response.output_item.added", output_index, item: { ...item, ...empty, status: "in_progress" } },
    ...events.map((event) => ({ ...at, ...event })),
    { type: "response.output_item.done", output_index, item },
  ];
  if (item.type === "function_call") {
    return between(
      { arguments: "" },
      { type: "response.function_call_arguments.delta", delta: item.arguments },
      { type: "response.function_call_arguments.done", name: item.name, arguments: item.arguments },
    );
  }
  const [part] = item.content as [{ text: string }];
  return between(
    { content: [] },
    { type: "response.content_part.added", content_index: 0, part: { ...part, text: "" } },
    { type: "response.output_text.delta", content_index: 0, delta: part.text, logprobs: [] },
    { type: "response.output_text.done", content_index: 0, text: part.text, logprobs: [] },
    { type: "response.content_part.done", content_index: 0, part },
  );
}

function respond({ model = "model", stream }: Body, id: string, output: Item[]): Response {
  const response = { id, object: "response", created_at: 0, model, status: "completed", error: null, output, usage };
  if (!stream) return Response.json(response);
  const events = [
    { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
    ...output.flatMap(eventsOf),
    { type: "response.completed", response },
  ];
  return eventStream(
    events.map((event, sequence_number) => ({ ...event, sequence_number })),
    { named: true },
  );
}

export const openAiResponses: Protocol<Body> = {
  path: /\/responses$/,
  read(body) {
    const { input, instructions, prompt } = body;
    const hasInput = typeof input === "string" || Array.isArray(input);
    if (!(typeof body.model === "string" && hasInput) && !prompt?.id?.startsWith?.("pmpt_")) return undefined;
    const conversation = typeof body.conversation === "object" ? body.conversation?.id : body.conversation;
    const given = typeof input === "string" ? [{ role: "user", content: input }] : (input ?? []);
    const items = [
      ...(stored.get(body.previous_response_id ?? conversation) ?? []),
      ...(prompt?.variables ? [{ role: "user", content: prompt.variables }] : []),
      ...given.flatMap((item: Item) => (item.type === "item_reference" ? (stored.get(item.id) ?? []) : item)),
    ];
    const format = body.text?.format;
    return {
      messages: [messageFrom("system", instructions), ...items.map(toMessage)],
      options: {
        tools: body.tools,
        tool_choice: body.tool_choice,
        ...(format?.type.startsWith("json") && jsonFormat(format.schema)),
      },
      respond(reply) {
        const [id, output] = [newId("resp"), outputOf(reply)];
        for (const key of conversation ? [id, conversation] : [id]) stored.set(key, [...items, ...output]);
        for (const item of output) stored.set(item.id, [item]);
        return respond(body, id, output);
      },
    };
  },
};
