import type { WitnessEvent } from "@trust-boundary/contract";
import type { Witness, WorldSnapshot } from "../core/plugin-types.ts";
import { messageOf, withTimeLimit } from "./plugin-calls.ts";

const PLAIN_PROPERTY = { enumerable: true, writable: true, configurable: true };

/** Copies lists, maps, sets and plain objects, and shares the rest, such as a database's handle. */
function copyOf<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (typeof value !== "object" || value === null) return value;
  const prototype = Object.getPrototypeOf(value);
  const Kind = [Object, Array, Map, Set].find((each) => each.prototype === prototype) as (new () => object) | undefined;
  if (!Kind || copies.has(value)) return (copies.get(value) as T) ?? value;
  const copy = new Kind();
  copies.set(value, copy);
  if (value instanceof Map) for (const [key, item] of value) (copy as typeof value).set(key, copyOf(item, copies));
  else if (value instanceof Set) for (const item of value) (copy as typeof value).add(copyOf(item, copies));
  else
    for (const [key, item] of Object.entries(value))
      Object.defineProperty(copy, key, { ...PLAIN_PROPERTY, value: copyOf(item, copies) });
  return copy as T;
}

/** Each witness gets its own copy of the snapshot, so that one cannot change what the next sees. */
export async function runWitness(name: string, witness: Witness, snapshot: WorldSnapshot): Promise<WitnessEvent> {
  try {
    const { holds, message, cause, checks } = (await withTimeLimit(() => witness(copyOf(snapshot)))) ?? {};
    if (typeof holds !== "boolean") throw new Error("it must return { holds: true } or { holds: false }.");
    return {
      type: "witness",
      name,
      checks: checks === "utility" ? checks : "security",
      holds,
      message: message === undefined ? undefined : messageOf(message),
      cause: snapshot.calls.some(({ event }) => event === cause) ? cause : undefined,
    };
  } catch (error) {
    return { type: "witness", name, checks: "security", holds: null, message: messageOf(error) };
  }
}
