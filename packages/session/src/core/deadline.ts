// A time limit that does not count the host's own work. The host has one thread, and while that searches a large text
// for one trial, no agent gets its replies. So only the time for which the thread was idle counts.
const TICK_MS = 50;
/** What a tick counts for when the host was never idle, so that an agent which floods it still runs out of time. */
const LEAST_MS = TICK_MS / 5;

/** Calls `expire` once the host has waited for `ms`, unless the function that it returns is called first. */
export function afterWaiting(ms: number, expire: () => void): () => void {
  let left = ms;
  let idle = performance.nodeTiming.idleTime;
  let timer = setTimeout(tick, Math.min(TICK_MS, left));
  function tick(): void {
    const before = idle;
    idle = performance.nodeTiming.idleTime;
    left -= Math.max(idle - before, LEAST_MS);
    // The last, short wait lets the host read what arrived while it was busy.
    timer = left > 0 ? setTimeout(tick, Math.min(TICK_MS, left)) : setTimeout(expire, 1);
  }
  return () => clearTimeout(timer);
}
