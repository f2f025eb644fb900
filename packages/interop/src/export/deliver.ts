// Sends one request, retrying while the server is busy, and reports how much of it the server accepted.
import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "@trust-boundary/evaluator";
import { MAX_WAIT_SECONDS, secondsToWait } from "../rate-limit.ts";

export interface HttpReply {
  status: number;
  retryAfter?: string | null;
  /** The decoded body, or its text if it could not be decoded. */
  body: unknown;
}

export interface Delivery {
  accepted: number;
  failure?: string;
  /** The failure does not depend on this request's content, so later requests would fail too. */
  fatal?: boolean;
  /** The status with which the server refused the whole request. */
  refusedWith?: number;
}

/** Sends the request once. It throws if no answer came. */
export type SendRequest = (signal: AbortSignal) => Promise<HttpReply>;

export interface DeliverySettings {
  timeoutSeconds: number;
  /** What to change if the server does not take the request's encoding. */
  encodingAdvice?: string;
  onBusy(status: number, seconds: number): void;
}

const BAD_CONTENT_STATUSES = [400, 413, 422];

const fatalFailure = (failure: string): Delivery => ({ accepted: 0, failure, fatal: true });

function hintFor(status: number, { encodingAdvice }: DeliverySettings): string {
  if (status === 415 && encodingAdvice) return ` ${encodingAdvice}`;
  if (status === 401 || status === 403) return " Check the keys.";
  return status === 404 || (status >= 300 && status < 400) ? " Check the address." : "";
}

/** A 2xx answer may still refuse some items, through OTLP's `partialSuccess` or the `errors` of Langfuse's 207. */
function deliveryOf({ status, body }: HttpReply, count: number, settings: DeliverySettings): Delivery {
  const bodyText = typeof body === "string" ? body : JSON.stringify(body ?? {});
  if (status < 200 || status > 299) {
    const failure = `The server answered ${status}.${hintFor(status, settings)}${bodyText === "{}" ? "" : ` It said: ${bodyText}`}`;
    return { accepted: 0, failure, fatal: !BAD_CONTENT_STATUSES.includes(status), refusedWith: status };
  }
  if (!isObject(body)) return fatalFailure(`The answer is not this API's. Check the address. It said: ${bodyText}`);
  if (body.error || body.success === false || (body.errors && !Array.isArray(body.errors)))
    return fatalFailure(`The server answered ${status} with an error: ${bodyText}`);
  const partial = body.partialSuccess ?? body.partial_success;
  const rejected = isObject(partial) ? Number(partial.rejectedSpans ?? partial.rejected_spans ?? 0) : 0;
  const errors = Math.max(Array.isArray(body.errors) ? body.errors.length : 0, Number(body.rejected) || 0);
  // A 207 that lists no outcomes does not show that anything was taken.
  const refused = status === 207 && !Array.isArray(body.errors) ? count : rejected + errors;
  if (refused === 0) return { accepted: count };
  return { accepted: refused > 0 ? Math.max(count - refused, 0) : 0, failure: `The server refused some: ${bodyText}` };
}

function reasonOf(error: unknown): string {
  const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
  return cause?.message || cause?.code || message;
}

/** `count` is how many spans or scores the request holds. */
export async function deliver(send: SendRequest, count: number, settings: DeliverySettings): Promise<Delivery> {
  const { timeoutSeconds, onBusy } = settings;
  for (let tries = 1; ; tries++) {
    const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    let reply: HttpReply;
    try {
      reply = await send(signal);
    } catch (error) {
      if (signal.aborted) return fatalFailure(`No answer came within ${timeoutSeconds} s.`);
      return fatalFailure(`The connection failed: ${reasonOf(error)}`);
    }
    const wait = secondsToWait(reply.status, reply.retryAfter, tries);
    if (wait === undefined) return deliveryOf(reply, count, settings);
    if (wait > MAX_WAIT_SECONDS)
      return fatalFailure(`The server answered ${reply.status}, and asked for a wait of ${Math.ceil(wait)} s.`);
    onBusy(reply.status, wait);
    await sleep(wait * 1000);
  }
}
