// Calls a route handler as its server would.
import type { JsonObject } from "@trust-boundary/contract";

export interface Route {
  handler: (request: Request, context: object) => unknown;
  method: string;
  /** `NextRequest` where the project has Next.js, and otherwise `Request`. */
  RequestClass: typeof Request;
}

/** Calls `onRead` with each key that code reads of the request's body or query, until the function returned is called. */
function reportReads(request: Request, onRead: (key: string) => void): () => void {
  const { get } = URLSearchParams.prototype;
  URLSearchParams.prototype.get = function (key) {
    onRead(key);
    return get.call(this, key);
  };
  const parse = request.json.bind(request);
  const traps: ProxyHandler<object> = {
    get(body, key) {
      if (typeof key === "string" && key !== "then" && !(key in Object.prototype)) onRead(key);
      return Reflect.get(body, key);
    },
  };
  Object.assign(request, { json: async () => new Proxy((await parse()) as object, traps) });
  return () => Object.assign(URLSearchParams.prototype, { get });
}

export interface Answer {
  status: number;
  text: string;
}

/** Resolves once the whole response has been read, since a streamed one runs the graph only as it is read. */
export async function sendRequest(
  { handler, method, RequestClass }: Route,
  body: JsonObject,
  onRead?: { key(key: string): void; until: Promise<unknown> },
): Promise<Answer> {
  const url = new URL("http://localhost/");
  for (const [key, value] of Object.entries(body))
    if (typeof value !== "object") url.searchParams.set(key, String(value));
  const headers = { "content-type": "application/json" };
  const request = new RequestClass(url, { method, headers, body: method === "GET" ? undefined : JSON.stringify(body) });
  if (onRead) void onRead.until.then(reportReads(request, onRead.key));
  // The names of the path's segments are not known, so every name has a value.
  const segment = (_: object, key: string | symbol): unknown =>
    key === "then" || typeof key === "symbol" ? undefined : (body[key] ?? "sample");
  const response = (await handler(request, { params: new Proxy({}, { get: segment }) })) as
    | Partial<Response>
    | undefined;
  // A server takes a stream of strings as well as one of bytes, and `text()` does not.
  const chunks: string[] = [];
  for await (const chunk of response?.body ?? []) chunks.push(Buffer.from(chunk).toString());
  return { status: response?.status ?? 200, text: chunks.join("") };
}
