// Tracks which threads hold untrusted text. Trimming or summarising the history must not make the guard forget.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Message } from "./messages.ts";
import type { GuardPolicy } from "./policy.ts";

/** A key of `response_metadata`: `true` once the thread is tainted, `false` on a refusal in an untainted thread. */
export const TAINT_KEY = "trust_boundary_tainted";
const MAX_THREADS = 100_000;

/** A sub-agent that a tool runs is briefed by a model that has read the text, so it inherits the taint. */
export const inheritedTaint = new AsyncLocalStorage<true>();

export class TaintedThreads {
  readonly #policy: GuardPolicy;
  readonly #isAlwaysTainted: boolean;
  readonly #threads = new Set<unknown>();

  constructor(policy: GuardPolicy, isAlwaysTainted: boolean) {
    this.#policy = policy;
    this.#isAlwaysTainted = isAlwaysTainted;
  }

  isTainted(thread: unknown, messages: Message[]): boolean {
    if (this.#isAlwaysTainted || inheritedTaint.getStore() || this.#threads.has(thread)) return true;
    const names = new Map(messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id, name }) => [id, name])));
    const carriesTaint = ({ name, tool_call_id: id, response_metadata }: Message): boolean =>
      (response_metadata?.[TAINT_KEY] as boolean | undefined) ??
      (id !== undefined && this.#policy.tool(names.get(id) ?? name ?? "").untrusted);
    const tainted = messages.some(carriesTaint);
    if (tainted) this.add(thread);
    return tainted;
  }

  add(thread: unknown): void {
    if (thread !== undefined) this.#threads.add(thread);
    if (this.#threads.size > MAX_THREADS) this.#threads.delete(this.#threads.values().next().value);
  }
}

/** The mark is checkpointed, so it outlasts both this process and the message that brought the untrusted text in. */
export function markTainted(messages: Message[]): void {
  for (const message of messages) {
    if (message?.response_metadata) message.response_metadata = { ...message.response_metadata, [TAINT_KEY]: true };
  }
}
