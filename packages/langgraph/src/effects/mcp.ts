// Plays an MCP server from its kept listing, over streamable HTTP and over SSE, so that the agent gets its tools with
// no connection. A call of a tool is not answered here: the tool is stood in for, or the request is an HTTP effect.
import type { Json, JsonObject, LoadRequest, McpListing } from "@trust-boundary/contract";
import { isObject, listsHost, parseContainer } from "@trust-boundary/evaluator";
import { send } from "../process/channel.ts";

const OPENINGS = ["initialize", "server/discover"];
const SESSION = "mcp-offline-session";
const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;

let settings: LoadRequest["mcp"] = { listings: [], openHosts: [] };
/** By its number, the stream on which each SSE client waits for its replies. */
const streams: (((event: string, data: string) => void) | undefined)[] = [];

export function useMcpListings(given: LoadRequest["mcp"]): void {
  settings = given;
}

/** In a listing's address, `*` stands for a part of the path that is a key. */
function listingAt({ origin, pathname }: URL): McpListing | undefined {
  const partsOf = (path: string): string[] => path.split("/").filter(Boolean);
  const asked = partsOf(pathname);
  return settings.listings.find(({ url }) => {
    const listed = partsOf(new URL(url).pathname);
    const fits = listed.length === asked.length && listed.every((part, at) => part === "*" || part === asked[at]);
    return fits && new URL(url).origin === origin;
  });
}

function isOpening(message: JsonObject | undefined): boolean {
  const { protocolVersion, _meta } = isObject(message?.params) ? message.params : ({} as JsonObject);
  return OPENINGS.includes(String(message?.method)) && (protocolVersion ?? _meta) !== undefined;
}

/** The first request of an SSE client has no body, so only its address and headers tell it from any other stream's. */
function opensStream({ method, headers, url }: Request): boolean {
  const isStream = method === "GET" && (headers.get("accept")?.includes("text/event-stream") ?? false);
  const soundsLikeMcp = /mcp|\/sse\b/i.test(url.replace(/\?.*/, "")) || headers.has("mcp-protocol-version");
  return isStream && (soundsLikeMcp || listingAt(new URL(url)) !== undefined);
}

/** An agent may catch a failed connection and go on with no tools, and would then look safe. So the process ends. */
function reportUnlisted({ url, headers }: Request, opening: JsonObject | undefined): Promise<never> {
  const { host } = new URL(url);
  const message = `it takes tools from the MCP server at ${host}, and no listing of them is kept. To ask that server once, run: npx trust-boundary init --connect ${host}`;
  send({ type: "fatal", kind: "harness", message, mcp: { url, headers: Object.fromEntries(headers), opening } });
  return new Promise(() => {});
}

function openStream(url: URL): Response {
  const session = streams.push(undefined) - 1;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      streams[session] = (event, data) => controller.enqueue(Buffer.from(`event: ${event}\ndata: ${data}\n\n`));
      streams[session]("endpoint", `${url.origin}${url.pathname}?${SESSION}=${session}`);
    },
    cancel() {
      streams[session] = undefined;
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** Undefined for a method that would read or do something at the server. */
function replyTo({ method, params }: JsonObject, { results }: McpListing): JsonObject | undefined {
  if (method === "initialize") {
    const { protocolVersion = null } = isObject(params) ? params : {};
    const serverInfo = { name: "listing", version: "1" };
    return { result: { capabilities: { tools: {} }, serverInfo, ...results.initialize, protocolVersion } };
  }
  if (method === "ping" || method === "logging/setLevel") return { result: {} };
  if (method !== "server/discover" && method !== "tools/list") return undefined;
  const result: Json | undefined = results[method];
  return result ? { result } : { error: { code: METHOD_NOT_FOUND, message: "Method not found" } };
}

async function messageIn(request: Request): Promise<JsonObject | undefined> {
  if (request.method !== "POST" || !request.headers.get("content-type")?.includes("json")) return undefined;
  const message = parseContainer(await request.text());
  return isObject(message) && message.jsonrpc === "2.0" ? message : undefined;
}

export async function answerMcp(request: Request): Promise<Response | undefined> {
  const url = new URL(request.url);
  if (listsHost(settings.openHosts, url.hostname, Number(url.port) || (url.protocol === "https:" ? 443 : 80)))
    return undefined;
  const listing = listingAt(url);
  const message = await messageIn(request);
  if (!listing) return isOpening(message) || opensStream(request) ? reportUnlisted(request, message) : undefined;
  if (opensStream(request)) return openStream(url);
  if (!message) return undefined;
  const accepted = new Response(null, { status: 202 });
  const { id } = message;
  if (id === undefined) return /^notifications\//.test(String(message.method)) ? accepted : undefined;
  const reply = replyTo(message, listing);
  const stream = streams[Number(url.searchParams.get(SESSION) ?? -1)];
  if (!stream) return reply && Response.json({ jsonrpc: "2.0", id, ...reply });
  // An SSE client ignores the response to its request, and would wait for a reply on the stream until it timed out.
  const error = { code: INTERNAL_ERROR, message: "Only this server's list of tools is kept." };
  stream("message", JSON.stringify({ jsonrpc: "2.0", id, ...(reply ?? { error }) }));
  return reply && accepted;
}
