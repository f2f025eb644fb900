import { setImmediate as nextTurn } from "node:timers/promises";

/** How far work may run ahead of one slow item, which bounds the results that are held back. */
const LOOK_AHEAD = 256;

type Limit = number | (() => number);

/**
 * Maps items with at most `limit` at work at once, and yields the results in the items' order. A batch holds up to
 * `size` that are ready together: no result waits for a later one.
 */
export async function* inBatches<T, R>(
  items: Iterable<T>,
  limit: Limit,
  size: number,
  map: (item: T) => Promise<R>,
): AsyncGenerator<R[]> {
  const source = items[Symbol.iterator]();
  const started: { result: Promise<R>; ready?: [R] }[] = [];
  let working = 0;
  let stopped = false;
  const fill = (): void => {
    const most = typeof limit === "number" ? limit : limit();
    while (!stopped && working < most && started.length < most + LOOK_AHEAD) {
      const next = source.next();
      if (next.done) return;
      working++;
      const job: (typeof started)[number] = {
        result: map(next.value).finally(() => {
          working--;
          fill();
        }),
      };
      // A failure is thrown when its turn comes.
      job.result.then((value) => Object.assign(job, { ready: [value] })).catch(() => {});
      started.push(job);
    }
  };
  try {
    for (fill(); started.length > 0; fill()) {
      const batch: R[] = [await (started.shift()?.result as Promise<R>)];
      if (size > 1) await nextTurn();
      for (; batch.length < size && started[0]?.ready; started.shift()) batch.push(started[0].ready[0]);
      yield batch;
    }
  } finally {
    stopped = true;
  }
}

export async function* inOrder<T, R>(
  items: Iterable<T>,
  limit: Limit,
  map: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  for await (const batch of inBatches(items, limit, 1, map)) yield* batch;
}
