// The addresses at which an agent's own processes listen. To connect to one is not to leave the agent.
import type { KernelEvent } from "@trust-boundary/contract";
import type { Span } from "./clock.ts";
import type { Tracked } from "./processes.ts";
import type { Agent } from "./workloads.ts";

type Address = NonNullable<KernelEvent["local"]>;

/** A connection is accepted a moment after it is made. */
const ACCEPT_MS = 1000;
const ANY_ADDRESS = /^(0\.0\.0\.0|::)$/;

export function isOnThisMachine(host: string): boolean {
  return /^(127\.|::1$|[/@])/.test(host) || ANY_ADDRESS.test(host);
}

export class Listeners {
  /** By port, or by a socket's path. */
  readonly #open = new Map<Agent, Map<number | string, { host: string; from: number; process: Tracked }[]>>();
  readonly #bound = new WeakMap<Tracked, Address>();
  /** These listen at a port that the kernel chose, and have yet to ask which. */
  readonly #asking = new WeakSet<Tracked>();

  /** A bind alone shows nothing, since a hook sees it before it can fail. */
  note({ kind, call = "", local, error }: KernelEvent, process: Tracked, { from }: Span): void {
    if (kind !== "other" && kind !== "accept") return;
    if (call.endsWith("bind") && local && error === undefined) this.#bound.set(process, local);
    else if (call.endsWith("bind")) this.#bound.delete(process);
    else if (error !== undefined || process.isDoubtful) return;
    else if (kind === "accept") this.#add(process, local, from - ACCEPT_MS);
    else if (call === "getsockname" && this.#asking.has(process)) {
      this.#asking.delete(process);
      this.#add(process, local, from);
    } else if (/listen(_start)?$/.test(call)) {
      const address = local ?? this.#bound.get(process);
      if (address?.port === 0) this.#asking.add(process);
      else this.#add(process, address, from);
    }
  }

  has(agent: Agent, { host, port }: Address, span: Span): boolean {
    return (this.#open.get(agent)?.get(port ?? host) ?? []).some(
      (each) =>
        each.from <= span.to &&
        span.from <= (each.process.exited ?? Infinity) &&
        (each.host === host || (ANY_ADDRESS.test(each.host) && isOnThisMachine(host))),
    );
  }

  #add(process: Tracked, address: Address | undefined, from: number): void {
    if (!address) return;
    const { host, port } = address;
    const open = this.#open.get(process.agent) ?? new Map();
    const known: { host: string; process: Tracked }[] = open.get(port ?? host) ?? [];
    if (!known.some((each) => each.process === process && each.host === host))
      this.#open.set(process.agent, open.set(port ?? host, [...known, { host, from, process }]));
  }
}
