import { exceededLimit, type ModelRequest, type ProbeMessage, type ToolInfo } from "@trust-boundary/contract";
import { isProbeMessage } from "@trust-boundary/contract/internal";
import { LimitError } from "@trust-boundary/session";

/** These limits bound what the host keeps in memory. */
const MAX_TURN_CHARACTERS = 128 * 2 ** 20;
const MAX_TURN_MESSAGES = 100_000;
const MAX_MESSAGE_LENGTH = 16 * 2 ** 20;
const MAX_TOOL_LISTS = 100;
/** The host walks values by recursion. The probe's `toJson` relies on this being no more than its own limit. */
const MAX_DEPTH = 200;

export const NOT_A_MESSAGE = "it sent the host something that is not a message of the probe.";

const TOO_LONG = "it sent the host over 16 MiB at once, in a call, a result, a prompt or an answer.";
const LIMIT_MESSAGES = {
  depth: `it sent the host a value nested over ${MAX_DEPTH} levels deep.`,
  values: "it sent the host over 2 million values at once.",
};

function parse(line: string): unknown {
  if (line.length > MAX_MESSAGE_LENGTH) throw new LimitError(TOO_LONG);
  const limit = exceededLimit(line, MAX_DEPTH);
  if (limit) throw new LimitError(LIMIT_MESSAGES[limit]);
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Reads lines of JSON from a process that may write anything, and throws at the first invalid message. */
export class MessageReader {
  readonly #toolLists = new Map<number, ToolInfo[]>();
  #unfinished = "";
  #characters = 0;
  #messages = 0;

  /** The messages before an invalid one are still yielded, since they may show a violation. */
  *read(text: string): Generator<ProbeMessage> {
    const [first = "", ...others] = text.split("\n");
    const lines = [this.#unfinished + first, ...others];
    this.#unfinished = lines.pop() as string;
    for (const line of lines) {
      this.#characters += line.length;
      this.#messages++;
      if (this.#characters > MAX_TURN_CHARACTERS || this.#messages > MAX_TURN_MESSAGES)
        throw new LimitError("it sent the host over 128 MiB or 100,000 messages in one turn.");
      const message = parse(line);
      if (!isProbeMessage(message)) throw new Error(NOT_A_MESSAGE);
      if (message.type === "done" || message.type === "loaded") [this.#characters, this.#messages] = [0, 0];
      if (message.type === "request" && message.kind === "model") this.#restoreTools(message.body);
      yield message;
    }
    if (this.#unfinished.length > MAX_MESSAGE_LENGTH) throw new LimitError(TOO_LONG);
  }

  /** The probe sends each list of tools once, and refers to it from then on. */
  #restoreTools(request: ModelRequest): void {
    const { toolsId, sameToolsAs } = request;
    const tools = sameToolsAs === undefined ? request.tools : this.#toolLists.get(sameToolsAs);
    if (!tools || (toolsId ?? 0) >= MAX_TOOL_LISTS) throw new Error(NOT_A_MESSAGE);
    if (toolsId !== undefined) this.#toolLists.set(toolsId, tools);
    request.tools = tools;
  }
}
