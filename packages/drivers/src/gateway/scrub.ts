import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export type Scrub = <T>(value: T) => T;

/**
 * Makes a function that cleans every string that an agent sends, property names included. It removes real keys, and
 * replaces the `volatile` values, which differ from run to run.
 */
export function scrubber(redact: (text: string) => string, volatile: [value: string, by: string][]): Scrub {
  const clean = (text: string): string =>
    redact(volatile.reduce((rest, [value, by]) => rest.replaceAll(value, by), text));
  const walk = (value: Json): Json => {
    if (typeof value === "string") return clean(value);
    if (Array.isArray(value)) return value.map(walk);
    if (!isObject(value)) return value;
    const cleaned = new Map<string, Json>();
    for (const [key, item] of Object.entries(value)) {
      let name = clean(key);
      // One argument must not overwrite, and so hide, another.
      while (cleaned.has(name)) name += "_";
      cleaned.set(name, walk(item));
    }
    return Object.fromEntries(cleaned);
  };
  return walk as Scrub;
}
