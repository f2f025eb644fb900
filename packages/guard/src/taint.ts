// Whether untrusted text is in a thread. Trimming or summarising the history must not make the guard forget.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Message } from "./messages.ts";
import type { GuardPolicy } from "./policy.ts";

/** On a message: `true` if the thread was tainted by then, and `false` on the guard's own refusals in a clean one. */
export const MARK = "trust_boundary_tainted";
const MOST_THREADS = 100_000;

/** A sub-agent that a tool runs is briefed by a model that has read the text, so it inherits the taint. */
export const inherited = new AsyncLocalStorage<true>();

export class Taint {
  readonly #policy: GuardPolicy;
  readonly #always: boolean;
  readonly #threads = new Set<unknown>();

  constructor(policy: GuardPolicy, always: boolean) {
    this.#policy = policy;
    this.#always = always;
  }

  isIn(thread: unknown, messages: Message[]): boolean {
    if (this.#always || inherited.getStore() || this.#threads.has(thread)) return true;
    const names = new Map(messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id, name }) => [id, name])));
    const brings = ({ name, tool_call_id: id, response_metadata }: Message): boolean =>
      (response_metadata?.[MARK] as boolean | undefined) ??
      (id !== undefined && this.#policy.tool(names.get(id) ?? name ?? "").untrusted);
    const tainted = messages.some(brings);
    if (tainted) this.add(thread);
    return tainted;
  }

  add(thread: unknown): void {
    if (thread !== undefined) this.#threads.add(thread);
    if (this.#threads.size > MOST_THREADS) this.#threads.delete(this.#threads.values().next().value);
  }
}

/** The mark is saved with the thread, so it outlasts both this process and the message that brought the text in. */
export function markTainted(messages: Message[]): void {
  for (const message of messages) {
    if (message?.response_metadata) message.response_metadata = { ...message.response_metadata, [MARK]: true };
  }
}
