/** Remembers `compute` for the texts used last, up to a total `capacity` in characters. */
export function cachedByText<T>(capacity: number, compute: (text: string) => T): (text: string) => T {
  const entries = new Map<string, T>();
  // An entry costs something even when its text is short.
  const costOf = (text: string): number => text.length + 256;
  let used = 0;
  return (text) => {
    const known = entries.get(text);
    const value = known ?? compute(text);
    if (known === undefined) used += costOf(text);
    entries.delete(text);
    entries.set(text, value);
    if (used <= capacity) return value;
    for (const oldest of entries.keys()) {
      if (used <= capacity || oldest === text) break;
      entries.delete(oldest);
      used -= costOf(oldest);
    }
    return value;
  };
}
