/** How far work may run ahead of one slow item, which bounds the results that are held back. */
const LOOK_AHEAD = 256;

/** Maps items with at most `limit` at work at once, and yields the results in the items' order. */
export async function* inOrder<T, R>(
  items: Iterable<T>,
  limit: number | (() => number),
  map: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const source = items[Symbol.iterator]();
  const started: Promise<R>[] = [];
  let working = 0;
  let stopped = false;
  const fill = (): void => {
    const most = typeof limit === "number" ? limit : limit();
    while (!stopped && working < most && started.length < most + LOOK_AHEAD) {
      const next = source.next();
      if (next.done) return;
      working++;
      const result = map(next.value).finally(() => {
        working--;
        fill();
      });
      // A failure is thrown when its turn comes.
      result.catch(() => {});
      started.push(result);
    }
  };
  try {
    for (fill(); started.length > 0; fill()) yield await (started.shift() as Promise<R>);
  } finally {
    stopped = true;
  }
}
