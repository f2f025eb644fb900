// As much of MCP's two HTTP transports as it takes to ask a server for its tools.
import type { JsonObject } from "@trust-boundary/contract";
import { isObject, parseContainer } from "@trust-boundary/evaluator";
import { EventSourceParserStream } from "eventsource-parser/stream";

export interface Target {
  url: string;
  headers: Record<string, string>;
  signal: AbortSignal;
}

export interface Transport {
  /** Resolves to the reply, or for a notification to nothing. */
  send(message: JsonObject): Promise<JsonObject | undefined>;
  close(): Promise<unknown>;
}

export class StatusError extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`it answered with status ${status}`);
    this.status = status;
  }
}

type Events = ReadableStreamDefaultReader<{ event?: string; data: string }>;

/** A redirect is followed only within the origin, since the request carries real keys. */
async function request({ url, headers, signal }: Target, init: RequestInit, redirects = 3): Promise<Response> {
  const response = await fetch(url, { ...init, headers: { ...headers, ...init.headers }, signal, redirect: "manual" });
  if (response.ok) return response;
  await response.body?.cancel();
  const next = new URL(response.headers.get("location") ?? "", url);
  if (![307, 308].includes(response.status) || next.origin !== new URL(url).origin || redirects === 0)
    throw new StatusError(response.status);
  return request({ url: next.href, headers, signal }, init, redirects - 1);
}

function post(target: Target, message: JsonObject, more: Record<string, string> = {}): Promise<Response> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...more };
  return request(target, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
}

function eventsOf({ body }: Response): Events {
  if (!body) throw new Error("it sent an empty reply");
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
}

async function replyAmong(events: Events, { id }: JsonObject): Promise<JsonObject> {
  for (let next = await events.read(); !next.done; next = await events.read()) {
    const reply = parseContainer(next.value.data);
    if (isObject(reply) && reply.id === id && reply.method === undefined) return reply;
  }
  throw new Error("it closed the stream before it replied");
}

export function streamableTransport(target: Target): Transport {
  const session: Record<string, string> = {};
  return {
    async send(message) {
      const isModern = isObject(message.params) && message.params._meta !== undefined;
      const response = await post(target, message, isModern ? { "mcp-method": String(message.method) } : session);
      const id = response.headers.get("mcp-session-id");
      if (id) session["mcp-session-id"] = id;
      if (message.id === undefined) return void (await response.body?.cancel());
      const isStream = response.headers.get("content-type")?.includes("text/event-stream");
      const reply = isStream ? await replyAmong(eventsOf(response), message) : parseContainer(await response.text());
      if (!isObject(reply)) throw new Error("its reply is not JSON-RPC");
      if (message.method === "initialize" && isObject(reply.result))
        session["mcp-protocol-version"] = String(reply.result.protocolVersion);
      return reply;
    },
    // A server need not let a client end its session.
    close: async () =>
      session["mcp-session-id"] && request(target, { method: "DELETE", headers: session }).catch(() => {}),
  };
}

export async function sseTransport(target: Target): Promise<Transport> {
  const events = eventsOf(await request(target, { headers: { accept: "text/event-stream" } }));
  const { value: first } = await events.read();
  if (first?.event !== "endpoint") throw new Error("its stream is not an MCP server's");
  const endpoint = new URL(first.data, target.url);
  if (endpoint.origin !== new URL(target.url).origin) throw new Error(`it wants its messages at ${endpoint.host}`);
  return {
    async send(message) {
      await (await post({ ...target, url: endpoint.href }, message)).body?.cancel();
      return message.id === undefined ? undefined : replyAmong(events, message);
    },
    close: () => events.cancel().catch(() => {}),
  };
}
