// Brings the requests of the `undici` package to http.ts. Every agent, pool and client of it has one `dispatch`.

import { projectLine } from "../core/caller.ts";
import { onRequired } from "../core/libraries.ts";
import { intercept } from "../core/wrap.ts";
import { keepRunOpen } from "../process/channel.ts";
import { answerRequest } from "./http.ts";
import { isAccountedFor } from "./http-clients.ts";

/** An agent hands a request on to a pool, and that to a client, with a copy of these options. */
const SEEN = Symbol("seen");

interface Options {
  origin?: string | URL;
  path: string;
  query?: Record<string, string>;
  method: string;
  headers?: Record<string, string> | string[];
  body?: ConstructorParameters<typeof Response>[0];
  upgrade?: unknown;
  [SEEN]?: true;
}

/** Version 7 has a second set of callbacks, which begins with `onRequestStart`. */
type Handler = Record<string, ((...args: unknown[]) => unknown) | undefined>;

function originOf(dispatcher: object): unknown {
  const key = Object.getOwnPropertySymbols(dispatcher).find(({ description }) => description === "url");
  return key && Reflect.get(dispatcher, key);
}

function headerPairs(headers: Options["headers"]): [string, string][] {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  const flat = headers.flat();
  return flat.flatMap((name, at) => (at % 2 === 0 ? [[name, flat[at + 1] ?? ""] as [string, string]] : []));
}

function requestOf(dispatcher: object, { origin, path, query, method, headers, body }: Options): Request {
  const url = new URL(path, String(origin ?? originOf(dispatcher)));
  for (const [name, value] of Object.entries(query ?? {})) url.searchParams.append(name, value);
  return new Request(url, { method, headers: headerPairs(headers), body, duplex: "half" });
}

async function deliver(handler: Handler, response: Response): Promise<void> {
  const { status, statusText, headers } = response;
  const body = Buffer.from(await response.arrayBuffer());
  const ignore = (): void => {};
  if (handler.onRequestStart) {
    const controller = { abort: ignore, pause: ignore, resume: ignore };
    handler.onRequestStart(controller, null);
    handler.onResponseStart?.(controller, status, Object.fromEntries(headers), statusText);
    handler.onResponseData?.(controller, body);
    handler.onResponseEnd?.(controller, {});
    return;
  }
  const rawHeaders = [...headers].flat().map((part) => Buffer.from(part));
  handler.onConnect?.(ignore, null);
  handler.onHeaders?.(status, rawHeaders, ignore, statusText);
  handler.onData?.(body);
  handler.onComplete?.([]);
}

function interceptDispatch(prototype: object): void {
  intercept<object>(prototype, "dispatch", function (dispatch, ...args) {
    const [options, handler] = args as [Options, Handler];
    if (options[SEEN] || options.upgrade || options.method === "CONNECT" || isAccountedFor())
      return dispatch.apply(this, args);
    const answer = async (): Promise<unknown> => {
      const request = requestOf(this, options);
      const response = await answerRequest(request, { at: projectLine() });
      if (response) return deliver(handler, response);
      // The body may have been a stream, which has now been read.
      const body = request.body && Buffer.from(await request.arrayBuffer());
      return dispatch.call(this, { ...options, headers: [...request.headers].flat(), body, [SEEN]: true }, handler);
    };
    keepRunOpen(answer()).catch((error) =>
      handler.onRequestStart ? handler.onResponseError?.(null, error) : handler.onError?.(error),
    );
    return true;
  });
}

export function interceptUndici(): void {
  const patched = new WeakSet<object>();
  onRequired(/\/undici\/lib\/(dispatcher\/)?dispatcher-base\.js$/, (DispatcherBase) => {
    // By default the package sends through the dispatcher of the copy that is built into Node.
    const shared = [1, 2].flatMap((api) => Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${api}`)) ?? []);
    for (const holder of [(DispatcherBase as { prototype: object }).prototype, ...shared]) {
      if (!patched.has(holder)) interceptDispatch(holder);
      patched.add(holder);
    }
  });
}
