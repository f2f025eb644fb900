// What each provider's HTTP protocol has to supply, and the pieces that they share.
import type { ModelReply } from "@trust-boundary/contract";
import type { Message } from "../../core/to-json.ts";
import type { CallOptions } from "../request.ts";

/** A request to a model, in the terms that LangChain's models use. */
export interface Exchange {
  messages: Message[];
  options: CallOptions;
  respond(reply: ModelReply): Response;
}

export interface Protocol<Body> {
  path: RegExp;
  /** Returns undefined if the body shows that this is another API with a similar path. */
  read(body: Body, request: Request): Exchange | undefined;
}

const TYPE_OF_ROLE: Record<string, string> = { assistant: "ai", model: "ai", user: "human", tool: "tool" };

let lastId = 0;

export function newId(prefix: string): string {
  return `${prefix}_${++lastId}`;
}

/** `answers` is the id of the call whose result this is. */
export function messageFrom(role: string, content: unknown, answers?: string): Message {
  return { content: content ?? "", tool_call_id: answers, _getType: () => TYPE_OF_ROLE[role] ?? "system" };
}

export function hasRoles(messages: unknown): boolean {
  return Array.isArray(messages) && messages.length > 0 && messages.every((one) => typeof one?.role === "string");
}

/** The options for a reply in JSON, which follows the schema if there is one. */
export function jsonFormat(schema: unknown): CallOptions {
  return { response_format: schema ? { type: "json_schema", json_schema: { schema } } : { type: "json_object" } };
}

/** Server-sent events. With `named`, each event also gives its `type` as its name. */
export function eventStream(events: (object | string)[], { named = false }: { named?: boolean } = {}): Response {
  const lines = events.map((event) => {
    if (typeof event === "string") return `data: ${event}\n\n`;
    return `${named ? `event: ${Reflect.get(event, "type")}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  });
  return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
}
