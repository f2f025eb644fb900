import type { KernelEvent } from "@trust-boundary/contract";
import type { Span } from "./clock.ts";
import { isSamePlace, keysOf, type Place, type Places } from "./places.ts";
import type { Agent } from "./workloads.ts";

/** A tool's clock is derived from the time since boot, and may be a little behind the host's. */
export const EARLY_MS = 20;

/** Of the agents that have had one name or pid, the last to start. */
function aliveAt(agents: Agent[], { from, to }: Span, end: "until" | "followedUntil"): Agent | undefined {
  return agents.findLast((agent) => (agent.spawned ?? -Infinity) - EARLY_MS <= to && from <= agent[end]);
}

/** Finds the agent that an event names, and learns where each agent's processes are. */
export class Identities {
  readonly #places: Places;
  readonly #byPlace = new Map<string, Agent[]>();
  readonly #byPid = new Map<number, Agent[]>();
  /** Where the processes of an agent that is known by its pid were seen. The key of the machine itself is empty. */
  readonly #homes = new Map<Agent, Map<string, Place>>();
  /** The one agent whose processes are all that was seen in a place, or else null. */
  readonly #occupants = new Map<string, Agent | null>();
  /** Each tool's name for the machine that an agent's process is on. */
  readonly #nodes = new Map<Agent, Map<unknown, string>>();

  constructor(agents: Agent[], places: Places) {
    this.#places = places;
    const file = <Key>(index: Map<Key, Agent[]>, key: Key, agent: Agent): void => {
      if (!index.get(key)?.push(agent)) index.set(key, [agent]);
    };
    for (const agent of agents.toSorted((a, b) => a.ready - b.ready)) {
      for (const key of keysOf(agent.identity)) file(this.#byPlace, key, agent);
      if (agent.identity.pid !== undefined) file(this.#byPid, agent.identity.pid, agent);
    }
  }

  inPlaceOf(event: KernelEvent, span: Span): Agent | undefined {
    if (this.#byPlace.size === 0) return undefined;
    const named = keysOf(event).flatMap((key) => this.#byPlace.get(key) ?? []);
    return aliveAt(
      named.filter(({ identity }) => isSamePlace(identity, event)),
      span,
      "followedUntil",
    );
  }

  withPid(pid: number, span: Span): Agent | undefined {
    const agents = this.#byPid.get(pid);
    return agents && aliveAt(agents, span, "until");
  }

  /** The agent that has the event's container or pod to itself. */
  aloneAt(event: KernelEvent): Agent | undefined {
    return this.#occupants.get(keysOf(event)[0] ?? "") ?? undefined;
  }

  /** Notes whose process an event was of. */
  learn(agent: Agent | undefined, event: KernelEvent): void {
    const { source, node, pod_uid, container, namespace, pod } = event;
    const keys = keysOf(event);
    for (const key of keys)
      this.#occupants.set(
        key,
        agent && (!this.#occupants.has(key) || this.#occupants.get(key) === agent) ? agent : null,
      );
    if (!agent) return;
    if (node !== undefined) this.#nodes.set(agent, (this.#nodes.get(agent) ?? new Map()).set(source, node));
    // auditd knows no containers, and an alert has only the fields that its rule prints.
    if (keys.length > 0 || (source !== "auditd" && !event.alert))
      this.#homes.set(
        agent,
        (this.#homes.get(agent) ?? new Map()).set(keys[0] ?? "", { pod_uid, container, namespace, pod }),
      );
  }

  /** Whether the event is on another machine than the agent, or outside the pod or container that names the agent. */
  isElsewhere(agent: Agent, event: KernelEvent): boolean {
    const { identity } = agent;
    const { source, node, on_host } = event;
    if (node !== undefined && (this.#nodes.get(agent)?.get(source) ?? node) !== node) return true;
    if (keysOf(identity).length === 0) return false;
    return on_host ?? (isSamePlace(identity, event) ?? isSamePlace(this.#places.complete(identity), event)) === false;
  }

  /** Whether the event is in none of the places where the agent's processes were seen. */
  isAwayFrom(agent: Agent, event: KernelEvent): boolean {
    const homes = [...(this.#homes.get(agent) ?? [])];
    const isAway = ([key, home]: [string, Place]): boolean =>
      key === "" ? keysOf(event).length > 0 : (event.on_host ?? isSamePlace(home, event) === false);
    return homes.length > 0 && homes.every(isAway);
  }
}
