import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export type Scrub = <T>(value: T) => T;

/**
 * Makes a function that cleans all the text in what an agent sends, its keys too. It takes out real keys, and the
 * `passing` values, which differ from run to run.
 */
export function scrubber(redact: (text: string) => string, passing: [value: string, by: string][]): Scrub {
  const clean = (text: string): string =>
    redact(passing.reduce((rest, [value, by]) => rest.replaceAll(value, by), text));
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
