import type { KernelEvent } from "@trust-boundary/contract";
import type { Span } from "./clock.ts";
import type { Agent, Identity } from "./workloads.ts";

/** The shortest form in which a tool prints a container's id. */
const SHORT_ID_LENGTH = 12;
/** A tool's clock is derived from the time since boot, and may be a little behind the host's. */
const EARLY_MS = 20;

type Place = Pick<Identity, "pod_uid" | "container" | "namespace" | "pod">;

/** Compares by the surest name that both have, and returns undefined if they have none in common. */
function isSamePlace(a: Place, b: Place): boolean | undefined {
  if (a.pod_uid && b.pod_uid) return a.pod_uid === b.pod_uid;
  if (a.container && b.container) return a.container.startsWith(b.container) || b.container.startsWith(a.container);
  return a.pod && b.pod && a.namespace && b.namespace ? a.pod === b.pod && a.namespace === b.namespace : undefined;
}

function keysOf({ pod_uid, container, namespace, pod }: Place): string[] {
  return [pod_uid, container?.slice(0, SHORT_ID_LENGTH), pod && `${namespace}/${pod}`].filter(
    (key) => key !== undefined,
  );
}

/** Of the agents that have had one name or pid, the last to start. */
function aliveAt(agents: Agent[], { from, to }: Span): Agent | undefined {
  return agents.findLast(({ spawned = -Infinity, until }) => spawned - EARLY_MS <= to && from <= until);
}

/** Finds the agent that an event names. */
export class Identities {
  readonly #byPlace = new Map<string, Agent[]>();
  readonly #byPid = new Map<number, Agent[]>();

  constructor(agents: Agent[]) {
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
    );
  }

  withPid(pid: number, span: Span): Agent | undefined {
    const agents = this.#byPid.get(pid);
    return agents && aliveAt(agents, span);
  }

  isElsewhere({ identity }: Agent, event: KernelEvent): boolean {
    return isSamePlace(identity, event) === false;
  }
}
