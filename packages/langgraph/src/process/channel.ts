import { Socket } from "node:net";
import type { HostMessage, Notice, ProbeMessage, Question, Questions } from "@trust-boundary/contract";

type NodeNotice = Extract<Notice, { kind: "node" }>;

const channel = new Socket({ fd: 3 });
/** Taken before the probe wraps it. */
const post = channel.write.bind(channel);
const realTimeout = setTimeout;
const HOLD_MS = 50;
const exit = process.exit.bind(process);
const waiting = new Map<number, (reply: unknown) => void>();
let lastId = 0;
let outstanding = 0;

/** Notices that wait for the next message, each with the time at which it was made. */
let held: [NodeNotice, number][] | undefined;
let flusher: NodeJS.Timeout | undefined;

function heldLines(): string {
  const now = performance.now();
  const lines = held
    ?.splice(0)
    .map(([notice, at]) => `${JSON.stringify({ type: "notice", notice: { ...notice, ago: now - at } })}\n`);
  return lines?.join("") ?? "";
}

function flush(): void {
  if (held?.length) post(heldLines());
}

/** A write wakes the host, which costs as much as a small node. What is held is lost if the agent spins or is killed. */
export function holdNotices(): void {
  held = [];
  flusher = realTimeout(flush, HOLD_MS).unref();
  process.on("exit", flush);
}

/** For what no rule depends on. */
export function notifySoon(notice: NodeNotice): void {
  if (!held) notify(notice);
  else if (held.push([notice, performance.now()]) === 1) flusher?.refresh();
}

export function send(message: ProbeMessage): void {
  try {
    const line = JSON.stringify(message);
    post(`${heldLines()}${line}\n`);
  } catch {
    // Thrown into the agent, this could be caught there, and the host would never hear of the call.
    send({ type: "fatal", kind: "limit", message: "it made a value that is too large to send to the host." });
  }
}

export function notify(notice: Notice): void {
  send({ type: "notice", notice });
}

export function ask<K extends keyof Questions>(kind: K, body: Questions[K]["ask"]): Promise<Questions[K]["reply"]> {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve as (reply: unknown) => void);
    send({ type: "question", id: lastId, kind, body } as Question);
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

export function listen(onCommand: (message: Exclude<HostMessage, { type: "reply" }>) => void): void {
  // Each message gets a turn of the event loop to itself. Otherwise parallel branches would interleave by how the
  // pipe happened to batch their replies, and two runs would differ.
  const receive = (message: HostMessage): void => {
    setImmediate(() => {
      if (message.type !== "reply") return onCommand(message);
      waiting.get(message.id)?.(message.body);
      waiting.delete(message.id);
    });
  };
  let unfinished = "";
  channel.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    for (const line of lines) receive(JSON.parse(line));
  });
  for (const event of ["close", "error"]) channel.on(event, () => exit(0));
}
