import type { HostMessage, Notice, ProbeMessage, ProbeRequest, ProbeRequests } from "@trust-boundary/contract";
import { read, write } from "./pipes.ts";

export type Command = Extract<HostMessage, { type: "load" | "turn" }>;

/** Taken before the agent can wrap it. */
const realImmediate = setImmediate;

const waiting = new Map<number, (reply: unknown) => void>();
let lastId = 0;
let outstanding = 0;
let isBroken = false;

export function send(message: ProbeMessage): void {
  isBroken ||= message.type === "fatal";
  try {
    write(`${JSON.stringify(message)}\n`);
  } catch {
    // Thrown into the agent, this could be caught there, and the host would never hear of the call.
    send({ type: "fatal", kind: "limit", message: "it made a value that is too large to send to the host." });
  }
}

export function notify(notice: Notice): void {
  send({ type: "notice", notice });
}

export function ask<K extends keyof ProbeRequests>(
  kind: K,
  body: ProbeRequests[K]["body"],
): Promise<ProbeRequests[K]["reply"]> {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve as (reply: unknown) => void);
    send({ type: "question", id: lastId, kind, body } as ProbeRequest);
  });
}

/** For work that the host is still to hear the end of. */
export function keepRunOpen<T>(work: Promise<T>): Promise<T> {
  outstanding++;
  return work.finally(() => outstanding--);
}

export function isWaitingForHost(): boolean {
  return waiting.size + outstanding > 0;
}

/**
 * Commands are obeyed one at a time. Each message gets a turn of the event loop to itself. Otherwise parallel branches
 * would interleave by how the pipe happened to batch their replies, and a case could inherit the last one's async context.
 */
export function listen(obey: (command: Command) => Promise<void>): void {
  let last: Promise<unknown> = Promise.resolve();
  read((message) => {
    if (message.type !== "reply")
      last = last.then(() => new Promise((done) => realImmediate(() => isBroken || done(obey(message)))));
    else
      realImmediate(() => {
        waiting.get(message.id)?.(message.body);
        waiting.delete(message.id);
      });
  });
}
