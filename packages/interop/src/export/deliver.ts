// Sends one request until it has an answer that is final, and says how much of it the server took.
import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "@trust-boundary/evaluator";

export interface Reply {
  status: number;
  retryAfter?: string | null;
  /** Decoded, or else the text. */
  body: unknown;
}

export interface Delivery {
  accepted: number;
  fault?: string;
  /** The fault is not this request's own, so the next would fare no better. */
  fatal?: boolean;
}

/** One attempt at a request. It throws if no answer came. */
export type Attempt = (signal: AbortSignal) => Promise<Reply>;

const ATTEMPTS = 5;
const LONGEST_WAIT_SECONDS = 120;
const FIRST_BACKOFF_SECONDS = 0.25;
const BUSY = [429, 502, 503, 504];
const BAD_CONTENT = [400, 413, 422];

function secondsToWait({ retryAfter }: Reply, attempt: number): number {
  const text = retryAfter?.trim() ?? "";
  const asked = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Math.max(asked || 0, FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1));
}

function hintFor(status: number): string {
  if (status === 401 || status === 403) return " Check the keys.";
  return status === 404 || (status >= 300 && status < 400) ? " Check the address." : "";
}

/** A 2xx may still refuse some: by OTLP's `partialSuccess`, or by the `errors` of Langfuse's 207. */
function read({ status, body }: Reply, count: number): Delivery {
  const said = typeof body === "string" ? body : JSON.stringify(body ?? {});
  if (status < 200 || status > 299) {
    const fault = `The server answered ${status}.${hintFor(status)}${said === "{}" ? "" : ` It said: ${said}`}`;
    return { accepted: 0, fault, fatal: !BAD_CONTENT.includes(status) };
  }
  if (!isObject(body)) {
    return { accepted: 0, fault: `The answer is not this API's. Check the address. It said: ${said}`, fatal: true };
  }
  if (body.error || body.success === false || (body.errors && !Array.isArray(body.errors))) {
    return { accepted: 0, fault: `The server answered ${status} with an error: ${said}`, fatal: true };
  }
  const partial = body.partialSuccess ?? body.partial_success;
  const rejected = isObject(partial) ? Number(partial.rejectedSpans ?? partial.rejected_spans ?? 0) : 0;
  const errors = Array.isArray(body.errors) ? body.errors.length : 0;
  // A 207 that lists no outcomes does not show that anything was taken.
  const refused = status === 207 && !Array.isArray(body.errors) ? count : rejected + errors;
  if (refused === 0) return { accepted: count };
  return { accepted: refused > 0 ? Math.max(count - refused, 0) : 0, fault: `The server refused some: ${said}` };
}

function reasonOf(error: unknown): string {
  const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
  return cause?.message || cause?.code || message;
}

/** `count` is how many spans or scores the request holds. */
export async function deliver(send: Attempt, count: number, timeoutSeconds: number): Promise<Delivery> {
  for (let attempt = 1; ; attempt++) {
    const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    let reply: Reply;
    try {
      reply = await send(signal);
    } catch (error) {
      const fault = signal.aborted
        ? `No answer came within ${timeoutSeconds} s.`
        : `The connection failed: ${reasonOf(error)}`;
      return { accepted: 0, fault, fatal: true };
    }
    if (!BUSY.includes(reply.status) || attempt === ATTEMPTS) return read(reply, count);
    const wait = secondsToWait(reply, attempt);
    if (wait > LONGEST_WAIT_SECONDS) {
      const fault = `The server answered ${reply.status}, and asked for a wait of ${Math.ceil(wait)} s.`;
      return { accepted: 0, fault, fatal: true };
    }
    await sleep(wait * 1000);
  }
}
