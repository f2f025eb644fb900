// A tool may give only some of the names of where an event happened. Other events show which names go together.
import type { Identity } from "./workloads.ts";

export type Place = Pick<Identity, "pod_uid" | "container" | "namespace" | "pod">;

/** The shortest form in which a tool prints a container's id. */
const SHORT_ID_LENGTH = 12;

/** Compares by the surest name that both have, and returns undefined if they have none in common. */
export function isSamePlace(a: Place, b: Place): boolean | undefined {
  if (a.pod_uid && b.pod_uid) return a.pod_uid === b.pod_uid;
  if (a.container && b.container) return a.container.startsWith(b.container) || b.container.startsWith(a.container);
  return a.pod && b.pod && a.namespace && b.namespace ? a.pod === b.pod && a.namespace === b.namespace : undefined;
}

/** A container's key comes first, since it is the narrowest. */
export function keysOf({ pod_uid, container, namespace, pod }: Place): string[] {
  return [container?.slice(0, SHORT_ID_LENGTH), pod_uid, pod && `${namespace}/${pod}`].filter(
    (key) => key !== undefined,
  );
}

export class Places {
  /** The pod that each name belongs to. Null is for a name that several pods have had. */
  readonly #pods = new Map<string, Place | null>();

  learn(place: Place): void {
    const { pod_uid, namespace, pod } = place;
    if (pod_uid === undefined && pod === undefined) return;
    for (const key of keysOf(place)) {
      const known = this.#pods.get(key);
      if (known === null) continue;
      const isAnother = known !== undefined && isSamePlace(known, place) === false;
      this.#pods.set(key, isAnother ? null : filled({ pod_uid, namespace, pod }, known));
    }
  }

  /** Adds the names of its pod. A pod may have several containers, so no container is added. */
  complete<T extends Place>(place: T): T {
    const pods = (of: Place): (Place | null | undefined)[] => keysOf(of).map((key) => this.#pods.get(key));
    // A container may lead to a pod's name, and only that to its UID.
    const once = pods(place).reduce<T>(filled, place);
    return pods(once).reduce<T>(filled, once);
  }
}

function filled<T extends Place>(place: T, from: Place | null | undefined): T {
  if (!from || (place.pod_uid && place.pod)) return place;
  return {
    ...place,
    pod_uid: place.pod_uid ?? from.pod_uid,
    namespace: place.namespace ?? from.namespace,
    pod: place.pod ?? from.pod,
  };
}
