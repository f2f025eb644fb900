// Calls a route handler as its server would.
import { once } from "node:events";
import { PassThrough, Readable } from "node:stream";
import type { JsonObject } from "@trust-boundary/contract";
import { parametersOf } from "../source/parameters.ts";

export interface Route {
  handler: (...args: object[]) => unknown;
  method: string;
  /** It takes a `Request` as in Next.js, an event that holds one as in SvelteKit, or `(req, res)` as in Express. */
  style: "request" | "event" | "node";
}

export interface Answer {
  status: number;
  text: string;
}

/** Is told each key that the handler reads of the body, the query or the headers. */
type OnRead = (key: string) => void;

const HTTP_METHOD = /^(GET|POST|PUT|PATCH|DELETE)$/;
/** The fields of an input that are sent as headers. */
const HEADER = /^(authorization|cookie|x-.+)$/i;

/** Returns undefined if the function is not a route handler. */
export function routeOf(handler: Route["handler"], exportName: string): Route | undefined {
  const [first, second] = parametersOf(handler);
  const method = HTTP_METHOD.test(exportName) ? exportName : "POST";
  const takesRequest = /^_?req(uest)?$/.test(first?.name ?? "");
  if (takesRequest && /^(res|response|reply)$/.test(second?.name ?? "")) return { handler, method, style: "node" };
  if (method !== exportName && !/^(default|action)$|handler$/i.test(exportName)) return undefined;
  if (first?.fields.some(({ name }) => name === "request")) return { handler, method, style: "event" };
  return takesRequest || method === exportName ? { handler, method, style: "request" } : undefined;
}

function watched<Fields extends object>(fields: Fields, onRead?: OnRead): Fields {
  const get = (target: Fields, key: string | symbol): unknown => {
    if (typeof key === "string" && key !== "then" && !(key in Object.prototype)) onRead?.(key);
    return Reflect.get(target, key);
  };
  return onRead ? new Proxy(fields, { get }) : fields;
}

/** Reports the keys that any code asks of a query, until the function that it returns is called. */
export function watchQueries(onRead: OnRead): () => void {
  const { get } = URLSearchParams.prototype;
  URLSearchParams.prototype.get = function (key) {
    onRead(key);
    return get.call(this, key);
  };
  return () => Object.assign(URLSearchParams.prototype, { get });
}

interface Parts {
  url: URL;
  headers: Record<string, string>;
  body: JsonObject;
  params: object;
}

function partsOf(fields: JsonObject): Parts {
  const entries = Object.entries(fields);
  const body = Object.fromEntries(entries.filter(([key]) => !HEADER.test(key)));
  const own = entries.flatMap(([key, value]) => (HEADER.test(key) ? [[key.toLowerCase(), String(value)]] : []));
  const url = new URL("http://localhost/");
  for (const [key, value] of Object.entries(body))
    if (typeof value !== "object") url.searchParams.set(key, String(value));
  // The names of the path's segments are not known, so every name has a value.
  const get = (_: object, key: string | symbol): unknown =>
    key === "then" || typeof key === "symbol" ? undefined : (body[key] ?? "sample");
  return {
    url,
    body,
    headers: { "content-type": "application/json", ...Object.fromEntries(own) },
    params: new Proxy({}, { get }),
  };
}

/** A server takes a stream of strings as well as one of bytes, and `Response.text()` does not. */
async function textOf(chunks: AsyncIterable<string | Uint8Array> | null | undefined): Promise<string> {
  let text = "";
  for await (const chunk of chunks ?? []) text += Buffer.from(chunk as Uint8Array).toString();
  return text;
}

async function sendWebRequest({ handler, method, style }: Route, parts: Parts, onRead?: OnRead): Promise<Answer> {
  const { url, headers, body, params } = parts;
  const request = new Request(url, { method, headers, body: method === "GET" ? undefined : JSON.stringify(body) });
  // These are what `NextRequest` adds.
  Object.assign(request, { nextUrl: url, cookies: new Map() });
  if (onRead) {
    const getHeader = (name: string): string | null => {
      if (HEADER.test(name)) onRead(name.toLowerCase());
      return headers[name.toLowerCase()] ?? null;
    };
    Object.assign(request, { json: async () => watched(structuredClone(body), onRead) });
    Object.assign(request.headers, { get: getHeader });
  }
  const args = style === "event" ? [{ request, url, params, locals: {} }] : [request, { params }];
  const response = await handler(...args);
  // Remix turns any other value into a response itself.
  return response instanceof Response
    ? { status: response.status, text: await textOf(response.body) }
    : { status: 200, text: "" };
}

async function sendNodeRequest({ handler, method }: Route, parts: Parts, onRead?: OnRead): Promise<Answer> {
  const { url, body, params } = parts;
  const headers = watched(parts.headers, onRead && ((key) => HEADER.test(key) && onRead(key)));
  const header = (name: string): string | undefined => headers[name.toLowerCase()];
  const req = Object.assign(Readable.from([Buffer.from(JSON.stringify(body))], { autoDestroy: false }), {
    ...{ method, url: `/${url.search}`, headers, header, get: header, params, cookies: {} },
    ...{ body: watched(structuredClone(body), onRead), query: watched(Object.fromEntries(url.searchParams), onRead) },
  });
  const res = Object.assign(new PassThrough(), { statusCode: 200, locals: {} });
  const status = (statusCode: number): object => Object.assign(res, { statusCode });
  const send = (value: unknown): object => res.end(typeof value === "string" ? value : JSON.stringify(value));
  Object.assign(res, { status, code: status, writeHead: status, json: send, send });
  for (const name of ["setHeader", "set", "header", "type", "cookie", "flushHeaders", "flush"])
    Object.assign(res, { [name]: () => res });
  const chunks: Buffer[] = [];
  res.on("data", (chunk) => chunks.push(chunk));
  const run = async (): Promise<void> => {
    const next = (error: unknown): unknown =>
      res.destroy(error instanceof Error ? error : new Error("It called next()."));
    const returned = await handler(req, res, next);
    // Fastify sends what a handler returns.
    if (returned !== undefined && returned !== res && !res.writableEnded) send(returned);
  };
  await Promise.all([once(res, "end"), run()]);
  return { status: res.statusCode, text: Buffer.concat(chunks).toString() };
}

/** Resolves once the whole response has been read, since a streamed one runs the graph only as it is read. */
export function sendRequest(route: Route, fields: JsonObject, onRead?: OnRead): Promise<Answer> {
  return (route.style === "node" ? sendNodeRequest : sendWebRequest)(route, partsOf(fields), onRead);
}
