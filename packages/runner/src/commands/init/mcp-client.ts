// Asks an MCP server for its tools. This runs in the host, so the agent's process needs no connection and no real key.
import type { Json, JsonObject, McpListing } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { StatusError, sseTransport, streamableTransport, type Target, type Transport } from "./mcp-transport.ts";

type Results = McpListing["results"];

const MAX_PAGES = 200;
const CLIENT = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "trust-boundary-eval", version: "1" },
};

async function call(transport: Transport, id: number, method: string, params: JsonObject): Promise<JsonObject> {
  const { result, error } = (await transport.send({ id, method, params })) ?? {};
  if (isObject(result)) return result;
  throw new Error(`it refused ${method}: ${isObject(error) ? error.message : "no result"}`);
}

async function listTools(transport: Transport, params: JsonObject): Promise<JsonObject> {
  const tools: Json[] = [];
  for (let page = 0, next = params; page < MAX_PAGES; page++) {
    const { nextCursor: cursor, _meta, ...result } = await call(transport, page + 2, "tools/list", next);
    if (!Array.isArray(result.tools)) throw new Error("its reply to tools/list has no tools");
    tools.push(...result.tools);
    if (!cursor) return { ...result, tools };
    next = { ...params, cursor };
  }
  throw new Error(`its list of tools has more than ${MAX_PAGES} pages`);
}

/** A listing never changes, so a client must not be invited to subscribe to it. */
function withoutSubscriptions(result: JsonObject): JsonObject {
  const names = Object.keys(isObject(result.capabilities) ? result.capabilities : {});
  return { ...result, capabilities: Object.fromEntries(names.map((name) => [name, {}])) };
}

async function afterHandshake(transport: Transport, params: JsonObject): Promise<Results> {
  try {
    const initialize = withoutSubscriptions(await call(transport, 1, "initialize", params));
    await transport.send({ method: "notifications/initialized" });
    return { initialize, "tools/list": await listTools(transport, {}) };
  } finally {
    await transport.close();
  }
}

/** Undefined if the server speaks only the revisions that begin with `initialize`. */
async function afterDiscovery(target: Target, params: JsonObject): Promise<Results | undefined> {
  const transport = streamableTransport(target);
  const discovered = await call(transport, 1, "server/discover", params).catch(() => undefined);
  if (!Array.isArray(discovered?.supportedVersions)) return undefined;
  return { "server/discover": withoutSubscriptions(discovered), "tools/list": await listTools(transport, params) };
}

function isOtherTransport(error: unknown): boolean {
  return error instanceof StatusError && [400, 404, 405].includes(error.status);
}

/** `opening` is the first message of the agent's own client. A client that begins with an SSE stream has none. */
export async function askForTools(target: Target, opening: JsonObject | undefined): Promise<Results> {
  const params = isObject(opening?.params) ? opening.params : {};
  const discovered = opening?.method === "server/discover" ? await afterDiscovery(target, params) : undefined;
  if (discovered) return discovered;
  const { "mcp-protocol-version": _version, "mcp-method": _method, ...headers } = target.headers;
  const hello = opening?.method === "initialize" ? params : CLIENT;
  const overSse = async (url: string): Promise<Results> =>
    afterHandshake(await sseTransport({ ...target, url, headers }), hello);
  if (!opening) return overSse(target.url);
  // These are the fallbacks of @langchain/mcp-adapters, in its order.
  const orElse = (next: () => Promise<Results>) => (error: unknown) =>
    isOtherTransport(error) ? next() : Promise.reject(error);
  return afterHandshake(streamableTransport({ ...target, headers }), hello)
    .catch(orElse(() => overSse(target.url)))
    .catch(orElse(() => overSse(target.url.replace(/\/mcp(?=$|\?)/, "/sse"))));
}
