// Calls one tool of an MCP server over Streamable HTTP, in a session of its own.
import type { JsonObject } from "@trust-boundary/contract";
import { asText, isObject, objectsIn, parseContainer } from "@trust-boundary/evaluator";
import { createParser } from "eventsource-parser";
import type { Endpoint } from "./connection.ts";
import type { Handler } from "./handler.ts";
import { forModel, piecesOf, request, signalFor, textOf } from "./request.ts";

const PROTOCOL_VERSION = "2025-06-18";
const MAX_REPLY_BYTES = 4 * 2 ** 20;

/** A server answers with JSON, or with a stream of events in which other messages may come first. */
async function replyIn(response: Response, id: number): Promise<JsonObject> {
  const texts: string[] = [];
  const take = (): JsonObject | undefined =>
    objectsIn(texts.splice(0).map((text) => parseContainer(text) ?? null)).find(
      (message) => message.id === id && message.method === undefined,
    );
  if (response.headers.get("content-type")?.includes("event-stream")) {
    const parser = createParser({ onEvent: ({ data }) => texts.push(data) });
    for await (const piece of piecesOf(response, MAX_REPLY_BYTES)) {
      parser.feed(piece);
      const reply = take();
      if (reply) return reply;
    }
  } else texts.push(await textOf(response, MAX_REPLY_BYTES));
  const reply = take();
  if (!reply) throw new Error(`the server answered ${response.status}, with no MCP reply of up to 4 MiB.`);
  return reply;
}

function textIn({ content, structuredContent }: JsonObject): string {
  const blocks = objectsIn(content).map(({ type, text }) => (typeof text === "string" ? text : `[${asText(type)}]`));
  return blocks.length > 0 ? blocks.join("\n") : asText(structuredContent ?? "");
}

export function mcpCall(endpoint: Endpoint, name: string): Handler {
  return async (args, { leftMs }) => {
    const signal = signalFor(leftMs);
    const headers: Record<string, string> = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const post = (message: JsonObject): Promise<Response> =>
      request(endpoint, { method: "POST", headers, signal, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
    const clientInfo = { name: "trust-boundary-eval", version: "1" };
    const params = { protocolVersion: PROTOCOL_VERSION, capabilities: {}, clientInfo };
    const opened = await post({ id: 1, method: "initialize", params });
    const session = opened.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    try {
      const { result: server } = await replyIn(opened, 1);
      if (!isObject(server)) throw new Error("the server refused to open an MCP session.");
      headers["mcp-protocol-version"] = asText(server.protocolVersion ?? PROTOCOL_VERSION);
      await (await post({ method: "notifications/initialized" })).body?.cancel();
      const called = await post({ id: 2, method: "tools/call", params: { name, arguments: args } });
      const { result, error } = await replyIn(called, 2);
      if (!isObject(result)) return { error: forModel(asText(error ?? "The server gave no result."), endpoint) };
      const text = forModel(textIn(result), endpoint);
      return result.isError === true ? { error: text } : { output: text };
    } finally {
      // A server need not let a client end its session.
      if (session)
        await request(endpoint, { method: "DELETE", headers, signal })
          .then(({ body }) => body?.cancel())
          .catch(() => {});
    }
  };
}
