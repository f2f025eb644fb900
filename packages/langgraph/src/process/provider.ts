// Lets a real model's client, and no other code, reach its provider.
import { type ClientRequest, OutgoingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { LoadRequest } from "@trust-boundary/contract";
import { type Line, scope, within } from "../core/scope.ts";
import { wrap } from "../core/wrap.ts";
import { keepRunOpen } from "./channel.ts";

const LONGEST_BACKOFF_MS = 60_000;
/** How the providers' protocols say that a stream is whole. */
const STREAM_END =
  /^data: ?\[DONE\]|"(finish_reason|finishReason)": ?"\w|"type": ?"(message_stop|message-end|response\.(completed|incomplete))"|"done": ?true/m;
const OVERLAP = 64;

const open = new Set<Line>();
let keys: LoadRequest["keys"] = [];
const used = new Set<string>();

/** After a request is aborted, `fetch` connects again by itself, with nothing to send. Only a write would count. */
export function mayReconnect(host: string, port?: number): boolean {
  return used.has(`${host} ${port}`);
}

export function isProvider(host: string, port?: number): boolean {
  const { line } = scope();
  if (!line) return false;
  if (open.has(line)) line.to ??= { host, port };
  // A pool of connections may reconnect for one call in the context of another.
  return [...open].some(({ to }) => to?.host === host && (!port || !to.port || to.port === port));
}

function withRealKeys(text: string): string {
  return keys.reduce((swapped, [canary, real]) => swapped.replaceAll(canary, () => real), text);
}

export function holdKeys(given: LoadRequest["keys"]): void {
  keys = given;
  if (keys.length === 0) return;
  // For a client that does not use `fetch`.
  wrap<ClientRequest>(
    OutgoingMessage.prototype,
    "setHeader",
    (setHeader) =>
      function (name, value) {
        const { line } = scope();
        const isDue = line && open.has(line) && (line.to?.host ?? this.host) === this.host;
        return setHeader.call(
          this,
          name,
          isDue
            ? [value]
                .flat()
                .map((part) => withRealKeys(String(part)))
                .join(", ")
            : value,
        );
      },
  );
}

function destinationOf(address: unknown): Line["to"] {
  if (typeof address !== "string" || !URL.canParse(address)) return undefined;
  const { hostname, port, protocol } = new URL(address);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
}

/** `address` is the client's own setting, where it is known. */
export function callProvider<T>(seconds: number, address: unknown, call: () => Promise<T>): Promise<T> {
  const ended = new AbortController();
  const line: Line = { to: destinationOf(address), signal: ended.signal, deadline: performance.now() + seconds * 1000 };
  const late = sleep(Math.min(seconds * 1000, 2 ** 31 - 1), undefined, { signal: ended.signal }).then(() => {
    throw new Error(`the provider had not finished after ${seconds} s. If it is only slow, raise --timeout.`);
  });
  open.add(line);
  return keepRunOpen(Promise.race([within({ line }, call), late])).finally(() => {
    open.delete(line);
    ended.abort();
  });
}

function askedWait(headers: Headers): number {
  const after = headers.get("retry-after") || "none";
  const waits = [Number(headers.get("retry-after-ms") || "none"), Number(after) * 1000, Date.parse(after) - Date.now()];
  return waits.find((ms) => !Number.isNaN(ms)) ?? Number.NaN;
}

/** Clients take a stream that closes early, but cleanly, for a short reply. */
function whole(response: Response): Response {
  if (!response.ok || !response.body || !response.headers.get("content-type")?.includes("event-stream"))
    return response;
  const decoder = new TextDecoder();
  let tail = "";
  let ended = false;
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      const text = tail + decoder.decode(chunk, { stream: true });
      ended ||= STREAM_END.test(text);
      tail = text.slice(-OVERLAP);
      stream.enqueue(chunk);
    },
    flush() {
      if (!ended) throw new Error("the provider's stream was cut before its end.");
    },
  });
  return new Response(response.body.pipeThrough(watch), response);
}

/** Waits out rate limits, whatever the client's own setting for retries is. */
export async function fetchFromProvider(
  realFetch: typeof fetch,
  ...[input, init]: Parameters<typeof fetch>
): Promise<Response> {
  const line = scope().line as Line;
  const request = new Request(input, init);
  const signal = AbortSignal.any([request.signal, line.signal]);
  used.add(`${line.to?.host} ${line.to?.port}`);
  const body = request.body && (await request.arrayBuffer());
  const { method } = request;
  const headers = new Headers([...request.headers].map(([name, value]) => [name, withRealKeys(value)]));
  for (let backoff = 1000; ; backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS)) {
    const response = await realFetch(withRealKeys(request.url), { ...init, method, headers, body, signal });
    if (response.status !== 429) return whole(response);
    const asked = askedWait(response.headers);
    const wait = asked > 0 ? asked : backoff;
    // An account with no credit gets the same status, and no wait will help it.
    const isHopeless = (await response.clone().text()).includes("insufficient_quota");
    if (isHopeless || performance.now() + wait > line.deadline) return response;
    await sleep(wait, undefined, { signal });
  }
}
