import { LRUCache } from "lru-cache";

/** Keeps the results of `compute` for the texts used last, since the same prompts come back in run after run. */
export function cachedByText<T extends object>(
  maxCharacters: number,
  compute: (text: string) => T,
): (text: string) => T {
  // An entry costs some memory even when its text is short. One that is too large by itself displaces all the others.
  const sizeCalculation = (_: T, text: string): number => Math.min(text.length + 256, maxCharacters);
  const cache = new LRUCache<string, T>({ maxSize: maxCharacters, sizeCalculation, memoMethod: compute });
  return (text) => cache.memo(text);
}
