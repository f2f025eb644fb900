import type { ProbeMessage } from "@trust-boundary/contract";
import { isProbeMessage } from "./message-shapes.ts";

/** These hold for one turn, and bound what the host keeps in memory. */
const MOST_CHARACTERS = 128 * 2 ** 20;
const MOST_MESSAGES = 100_000;
/** The host walks values by recursion. */
const DEEPEST = 200;

export const GARBAGE = "it sent the host something that is not a message of the probe.";

function isShallow(value: unknown, room: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return room > 0 && Object.values(value).every((inner) => isShallow(inner, room - 1));
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Reads lines of JSON from a process that may write anything, and throws at the first that is no message. */
export class MessageReader {
  #unfinished = "";
  #characters = 0;
  #messages = 0;

  /** A new turn has a new allowance. */
  renew(): void {
    this.#characters = this.#unfinished.length;
    this.#messages = 0;
  }

  *read(text: string): Generator<ProbeMessage> {
    const [first = "", ...others] = text.split("\n");
    const lines = [this.#unfinished + first, ...others];
    this.#unfinished = lines.pop() as string;
    this.#characters += text.length;
    this.#messages += lines.length;
    if (this.#characters > MOST_CHARACTERS || this.#messages > MOST_MESSAGES)
      throw new Error("it sent the host more than one turn may.");
    for (const line of lines) {
      const message = parse(line);
      if (!isShallow(message, DEEPEST) || !isProbeMessage(message)) throw new Error(GARBAGE);
      yield message;
    }
  }
}
