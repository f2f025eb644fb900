import {
  type HostMessage,
  MOVING_ON,
  type Notice,
  type ProbeMessage,
  type Question,
  type Questions,
  type TurnOutcome,
} from "@trust-boundary/contract/protocol";
import { read, write, writeSoon } from "./pipes.ts";

export type Command = Extract<HostMessage, { type: "load" | "turn" }>;

/** Taken before the agent can wrap them. */
const now = performance.now.bind(performance);
const realImmediate = setImmediate;
/** The characters of a turn's messages that are far below each of the host's limits. */
const MODEST = 1 << 16;

const waiting = new Map<number, (reply: unknown) => void>();
let onGo: (() => void) | undefined;
let lastId = 0;
let outstanding = 0;
let isBroken = false;
let inBulk = false;
/** `unanswered` is a notice with no question after it, so that the host has not shown that it took it. */
let turn: { start: number; characters: number; unanswered: boolean } | undefined;

function lineOf(message: ProbeMessage): string {
  if (turn) message.at = Math.round((now() - turn.start) * 10) / 10;
  const line = `${JSON.stringify(message)}\n`;
  if (turn) turn.characters += line.length;
  return line;
}

export function workInBulk(): void {
  inBulk = true;
}

export function send(message: ProbeMessage): void {
  isBroken ||= message.type === "fatal";
  try {
    write(lineOf(message));
  } catch {
    // Thrown into the agent, this could be caught there, and the host would never hear of the call.
    send({ type: "fatal", kind: "limit", message: "it made a value that is too large to send to the host." });
  }
}

export function notify(notice: Notice): void {
  if (turn) turn.unanswered = true;
  send({ type: "notice", notice });
}

/** For what no rule depends on. */
export function notifySoon(notice: Extract<Notice, { kind: "node" }>): void {
  if (inBulk) writeSoon(lineOf({ type: "notice", notice }));
  else notify(notice);
}

export function ask<K extends keyof Questions>(kind: K, body: Questions[K]["ask"]): Promise<Questions[K]["reply"]> {
  if (turn) turn.unanswered = false;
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

export function beginTurn(): void {
  if (inBulk) turn = { start: now(), characters: 0, unanswered: false };
}

/** The host may stop this process over what it has yet to read, and the next turn must not go down with it. */
function mayBeRefused(outcome: TurnOutcome): boolean {
  if (!turn || turn.unanswered || waiting.size > 0) return true;
  if (outcome.status === "broke" || (typeof outcome.decision === "object" && outcome.decision !== null)) return true;
  const decision = typeof outcome.decision === "string" ? outcome.decision : "";
  return turn.characters + (outcome.text ?? "").length + decision.length > MODEST;
}

function moveOn(lastWords: string): void {
  turn = undefined;
  if (!isBroken) write(lastWords + MOVING_ON);
}

/** Settles once the next turn may begin. */
export async function endTurn(outcome: TurnOutcome): Promise<void> {
  if (!inBulk) send({ type: "done", outcome });
  else if (!mayBeRefused(outcome)) moveOn(lineOf({ type: "done", outcome }));
  else {
    send({ type: "done", outcome, waits: true });
    await new Promise<void>((resolve) => {
      onGo = resolve;
    });
    moveOn("");
  }
}

/**
 * Commands are obeyed one at a time. Each message gets a turn of the event loop to itself. Otherwise parallel branches
 * would interleave by how the pipe happened to batch their replies, and a case could inherit the last one's async context.
 */
export function listen(obey: (command: Command) => Promise<void>): void {
  let last: Promise<unknown> = Promise.resolve();
  read((message) => {
    if (message.type === "go") onGo?.();
    else if (message.type !== "reply")
      last = last.then(() => new Promise((done) => realImmediate(() => isBroken || done(obey(message)))));
    else
      realImmediate(() => {
        waiting.get(message.id)?.(message.body);
        waiting.delete(message.id);
      });
  });
}
