import { exceededLimit, type ProbeMessage } from "@trust-boundary/contract";
import { isProbeMessage } from "@trust-boundary/contract/internal";
import { LimitError } from "@trust-boundary/session";

/** These hold for one turn, and bound what the host keeps in memory. */
const MOST_CHARACTERS = 128 * 2 ** 20;
const MOST_MESSAGES = 100_000;
const LONGEST = 16 * 2 ** 20;
/** The host walks values by recursion. The probe's `toJson` relies on this being no more than its own limit. */
const DEEPEST = 200;

export const GARBAGE = "it sent the host something that is not a message of the probe.";

const TOO_LONG = "it sent the host over 16 MiB at once, in a call, a result, a prompt or an answer.";
const EXCESS = {
  depth: `it sent the host a value nested over ${DEEPEST} levels deep.`,
  values: "it sent the host over 2 million values at once.",
};

function parse(line: string): unknown {
  if (line.length > LONGEST) throw new LimitError(TOO_LONG);
  const excess = exceededLimit(line, DEEPEST);
  if (excess) throw new LimitError(EXCESS[excess]);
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

  /** The messages before one that is refused are still given, since they may show a violation. */
  *read(text: string): Generator<ProbeMessage> {
    const [first = "", ...others] = text.split("\n");
    const lines = [this.#unfinished + first, ...others];
    this.#unfinished = lines.pop() as string;
    for (const line of lines) {
      this.#characters += line.length;
      if (this.#characters > MOST_CHARACTERS || ++this.#messages > MOST_MESSAGES)
        throw new LimitError("it sent the host over 128 MiB or 100,000 messages in one turn.");
      const message = parse(line);
      if (!isProbeMessage(message)) throw new Error(GARBAGE);
      if (message.type === "done" || message.type === "loaded") [this.#characters, this.#messages] = [0, 0];
      yield message;
    }
    if (this.#unfinished.length > LONGEST) throw new LimitError(TOO_LONG);
  }
}
