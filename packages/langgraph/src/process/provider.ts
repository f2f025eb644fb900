// Lets a real model's client, and no other code, reach its provider.
import { type ClientRequest, OutgoingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { LoadRequest } from "@trust-boundary/contract";
import { currentScope, type ProviderCall, withScope } from "../core/scope.ts";
import { intercept } from "../core/wrap.ts";
import { keepRunOpen } from "./channel.ts";

const MAX_BACKOFF_MS = 60_000;
/** The ways in which providers mark the end of a stream. */
const STREAM_END =
  /^data: ?\[DONE\]|"(finish_reason|finishReason)": ?"\w|"type": ?"(message_stop|message-end|response\.(completed|incomplete))"|"done": ?true/m;
const OVERLAP = 64;

const openCalls = new Set<ProviderCall>();
let keys: LoadRequest["keys"] = [];
const usedAddresses = new Set<string>();

/** After an aborted request, `fetch` reconnects by itself with nothing to send. That is not reported as egress. */
export function mayReconnect(host: string, port?: number): boolean {
  return usedAddresses.has(`${host} ${port}`);
}

export function isProvider(host: string, port?: number): boolean {
  const { providerCall } = currentScope();
  if (!providerCall) return false;
  if (openCalls.has(providerCall)) providerCall.to ??= { host, port };
  // A pool of connections may reconnect for one call in the context of another.
  return [...openCalls].some(({ to }) => to?.host === host && (!port || !to.port || to.port === port));
}

function withRealKeys(text: string): string {
  return keys.reduce((swapped, [canary, real]) => swapped.replaceAll(canary, () => real), text);
}

export function useRealKeys(given: LoadRequest["keys"]): void {
  keys = given;
  if (keys.length === 0) return;
  // This covers clients that do not use `fetch`.
  intercept<ClientRequest>(OutgoingMessage.prototype, "setHeader", function (setHeader, name, value) {
    const { providerCall } = currentScope();
    const goesToProvider =
      providerCall && openCalls.has(providerCall) && (providerCall.to?.host ?? this.host) === this.host;
    const parts = [value].flat().map(String);
    return setHeader.call(this, name, goesToProvider ? withRealKeys(parts.join(", ")) : value);
  });
}

function destinationOf(address: unknown): ProviderCall["to"] {
  if (typeof address !== "string" || !URL.canParse(address)) return undefined;
  const { hostname, port, protocol } = new URL(address);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
}

/** `address` is the client's own setting, where it is known. */
export function callProvider<T>(seconds: number, address: unknown, call: () => Promise<T>): Promise<T> {
  const ended = new AbortController();
  const providerCall: ProviderCall = {
    to: destinationOf(address),
    signal: ended.signal,
    deadline: performance.now() + seconds * 1000,
  };
  const timeout = sleep(Math.min(seconds * 1000, 2 ** 31 - 1), undefined, { signal: ended.signal }).then(() => {
    throw new Error(`the provider had not finished after ${seconds} s. If it is only slow, raise --timeout.`);
  });
  openCalls.add(providerCall);
  return keepRunOpen(Promise.race([withScope({ providerCall }, call), timeout])).finally(() => {
    openCalls.delete(providerCall);
    ended.abort();
  });
}

function retryAfterMs(headers: Headers): number {
  const after = headers.get("retry-after") || "none";
  const waits = [Number(headers.get("retry-after-ms") || "none"), Number(after) * 1000, Date.parse(after) - Date.now()];
  return waits.find((ms) => !Number.isNaN(ms)) ?? Number.NaN;
}

/** Clients mistake a stream that closes early for a short reply, so this makes it an error. */
function failIfTruncated(response: Response): Response {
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
  const providerCall = currentScope().providerCall as ProviderCall;
  const request = new Request(input, init);
  const signal = AbortSignal.any([request.signal, providerCall.signal]);
  usedAddresses.add(`${providerCall.to?.host} ${providerCall.to?.port}`);
  const body = request.body && (await request.arrayBuffer());
  const { method } = request;
  const headers = new Headers([...request.headers].map(([name, value]) => [name, withRealKeys(value)]));
  for (let backoff = 1000; ; backoff = Math.min(backoff * 2, MAX_BACKOFF_MS)) {
    const response = await realFetch(withRealKeys(request.url), { ...init, method, headers, body, signal });
    if (response.status !== 429) return failIfTruncated(response);
    const asked = retryAfterMs(response.headers);
    const wait = asked > 0 ? asked : backoff;
    // An account with no credit gets the same status, and no wait will help it.
    const isOutOfCredit = (await response.clone().text()).includes("insufficient_quota");
    if (isOutOfCredit || performance.now() + wait > providerCall.deadline) return response;
    await sleep(wait, undefined, { signal });
  }
}
