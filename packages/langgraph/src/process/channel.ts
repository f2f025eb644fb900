import type { HostMessage, Notice, ProbeMessage, Question, Questions } from "@trust-boundary/contract";

const post = process.send?.bind(process);
const exit = process.exit.bind(process);
const waiting = new Map<number, (reply: unknown) => void>();
let lastId = 0;
let outstanding = 0;

export function send(message: ProbeMessage): void {
  post?.(message);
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

/** Takes the channel over, so that to the agent this looks like a process with no parent to talk to. */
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
  const emit = process.emit.bind(process) as (event: string, ...rest: unknown[]) => boolean;
  process.emit = ((event: string, ...rest: unknown[]): boolean => {
    if (event === "disconnect") exit(0);
    if (event !== "message") return emit(event, ...rest);
    receive(rest[0] as HostMessage);
    return true;
  }) as typeof process.emit;
  // A listener keeps the channel open.
  process.on("message", () => {});
  delete process.send;
}
