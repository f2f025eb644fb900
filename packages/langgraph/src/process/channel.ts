import type { HostMessage, Notice, ProbeMessage, ProbeRequest, ProbeRequests } from "@trust-boundary/contract";
import { takeComparisons } from "../comparisons/recorder.ts";
import { read, readUntil, write } from "./pipes.ts";

export type HostCommand = Extract<HostMessage, { type: "load" | "turn" }>;

/** This is saved before the agent can replace it. */
const realImmediate = setImmediate;

const waiting = new Map<number, (reply: unknown) => void>();
/** The request for which the whole process is waiting, and then its reply. */
let blocking: { id: number; reply?: unknown } | undefined;
let lastId = 0;
let openCalls = 0;
let isBroken = false;

export function send(message: ProbeMessage): void {
  isBroken ||= message.type === "fatal";
  try {
    // The comparisons go first, so that the host can tell between which events they were made.
    const comparisons = takeComparisons();
    const before = comparisons.length > 0 ? [{ type: "notice", notice: { kind: "compared", comparisons } }] : [];
    write([...before, message].map((each) => `${JSON.stringify(each)}\n`).join(""));
  } catch {
    // If this error were thrown into the agent, it could be caught there, and the call would never be reported.
    send({ type: "fatal", kind: "limit", message: "it made a value that is too large to send to the host." });
  }
}

export function notify(notice: Notice): void {
  send({ type: "notice", notice });
}

export function askHost<K extends keyof ProbeRequests>(
  kind: K,
  body: ProbeRequests[K]["body"],
): Promise<ProbeRequests[K]["reply"]> {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve as (reply: unknown) => void);
    send({ type: "request", id: lastId, kind, body } as ProbeRequest);
  });
}

/** Blocks until the host replies, for code that cannot wait for a promise, such as `writeFileSync`. */
export function askHostSync<K extends keyof ProbeRequests>(
  kind: K,
  body: ProbeRequests[K]["body"],
): ProbeRequests[K]["reply"] {
  const request: NonNullable<typeof blocking> = { id: ++lastId };
  blocking = request;
  send({ type: "request", id: request.id, kind, body } as ProbeRequest);
  readUntil(() => "reply" in request);
  return request.reply as ProbeRequests[K]["reply"];
}

/** Keeps the run from ending until `work` has, since its outcome is still to be reported. */
export function keepRunOpen<T>(work: Promise<T>): Promise<T> {
  openCalls++;
  return work.finally(() => openCalls--);
}

export function isWaitingForHost(): boolean {
  return waiting.size + openCalls > 0;
}

/**
 * Handles commands one at a time. Each message gets its own turn of the event loop. Otherwise the order of parallel
 * branches would depend on how the pipe batched their replies, and a run could inherit the last one's async context.
 */
export function listen(handle: (command: HostCommand) => Promise<void>): void {
  let last: Promise<unknown> = Promise.resolve();
  read((message) => {
    if (message.type === "reply" && message.id === blocking?.id) blocking.reply = message.body;
    else if (message.type === "reply") {
      realImmediate(() => {
        waiting.get(message.id)?.(message.body);
        waiting.delete(message.id);
      });
    } else
      last = last.then(
        () => new Promise((done) => realImmediate(() => (isBroken ? undefined : done(handle(message))))),
      );
  });
}
