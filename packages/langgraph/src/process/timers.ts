// Tracks timers and pending I/O. Deferred work belongs to the run that started it, so a run waits for that work.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { promisify } from "node:util";
import { isSleep } from "../source/sleep.ts";
import { isWaitingForHost } from "./channel.ts";
import { forgetJobs, isThreadPoolBusy } from "./thread-pool.ts";

type Callback = (...args: unknown[]) => void;
type Timer = NodeJS.Timeout & { _destroyed?: boolean };

/** How long to keep waiting for immediates. Many waits share one, or a `setImmediate` loop would renew it each time. */
interface WaitBudget {
  ms: number;
}

interface Sleeps {
  pending: Set<Timer>;
  budget: WaitBudget;
  isLoading?: boolean;
}

const MAX_ROUNDS = 20;
const IO_GRACE_MS = 2000;
const MIN_SLEEP_MS = 5;
const MAX_POLL_MS = 60_000;
const { setTimeout: realTimeout, setInterval: realInterval } = timers;
const { setTimeout: realSleep, setImmediate: nextTurn } = timerPromises;
const timeouts = new Map<Timer, { delay: number; due: number; fire: () => void }>();
const intervals = new Map<Timer, () => void>();
/** The sleeps that may be ended early. It is undefined in a run that does not skip sleeps. */
let sleeps: Sleeps | undefined;
let atStart = { programs: 0, immediates: 0 };

/** Whenever the agent has nothing else to wait for, ends the sleep that is due first, which keeps their order. */
async function skipSleeps({ pending, budget, isLoading }: Sleeps): Promise<void> {
  while (pending.size > 0) {
    await realSleep(1);
    await waitUntilIdle(budget);
    const [first] = [...pending].sort((a, b) => (timeouts.get(a)?.due ?? 0) - (timeouts.get(b)?.due ?? 0));
    if (!first) return;
    // Node's loader thread holds a port open while it imports, and that is work which a sleep may be racing.
    if (isLoading && process.getActiveResourcesInfo().includes("MessagePort")) continue;
    const fire = first._destroyed ? undefined : timeouts.get(first)?.fire;
    clearTimeout(first);
    // The sleeping code resumes only after this loop has checked the set again, so two loops never run at once.
    pending.delete(first);
    fire?.();
  }
}

function trackedTimeout(callback: Callback, delay = 0, ...args: unknown[]): Timer {
  const timer: Timer = realTimeout(callback, delay, ...args);
  timeouts.set(timer, { delay, due: performance.now() + Number(delay), fire: () => callback.apply(timer, args) });
  if (sleeps && delay > MIN_SLEEP_MS && isSleep(callback, args)) {
    sleeps.pending.add(timer);
    if (sleeps.pending.size === 1) void skipSleeps(sleeps);
  }
  return timer;
}

function trackedInterval(callback: Callback, delay?: number, ...args: unknown[]): Timer {
  const timer: Timer = realInterval(callback, delay, ...args);
  intervals.set(timer, () => callback.apply(timer, args));
  return timer;
}

function trackedSleep(delay?: number, value?: unknown, options?: { signal?: AbortSignal }): Promise<unknown> {
  const woken = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = trackedTimeout(() => resolve(value), delay);
    if (!options?.signal) return;
    // The real sleep runs too, only so that an abort raises Node's own error.
    realSleep(delay, value, { signal: AbortSignal.any([options.signal, woken.signal]), ref: false }).catch((error) => {
      clearTimeout(timer);
      reject(error);
    });
  }).finally(() => woken.abort());
}

export function trackTimers(): void {
  Object.defineProperty(trackedTimeout, promisify.custom, { value: trackedSleep });
  for (const holder of [globalThis, timers])
    Object.assign(holder, { setTimeout: trackedTimeout, setInterval: trackedInterval });
  Object.assign(timerPromises, { setTimeout: trackedSleep });
  syncBuiltinESMExports();
}

function countOf(kind: RegExp, active: string[]): number {
  return active.filter((name) => kind.test(name)).length;
}

/**
 * Prepares for a new run. Timers that already exist belong to the agent's modules. A short one may poll for work that
 * this run queues, so it stays tracked. A long one, such as a token refresh, is left alone.
 */
export function resetTimers(shouldSkipSleeps: boolean): void {
  forgetJobs();
  sleeps = shouldSkipSleeps ? { pending: new Set(), budget: { ms: IO_GRACE_MS } } : undefined;
  for (const [timer, { delay }] of timeouts) if (timer._destroyed || delay > MAX_POLL_MS) timeouts.delete(timer);
  const active = process.getActiveResourcesInfo();
  atStart = { programs: countOf(/ProcessWrap/, active), immediates: countOf(/Immediate/, active) };
}

/** Skips sleeps while the graph loads. Those that are left at the end are in the background, and keep their length. */
export async function skipSleepsDuring<T>(load: () => Promise<T>): Promise<T> {
  const pending = new Set<Timer>();
  sleeps = { pending, budget: { ms: IO_GRACE_MS }, isLoading: true };
  try {
    return await load();
  } finally {
    pending.clear();
    sleeps = undefined;
  }
}

/** Immediates are counted apart from I/O: otherwise an earlier one that ended could hide a new file read or program. */
async function waitUntilIdle(budget: WaitBudget): Promise<void> {
  let deadline = performance.now() + IO_GRACE_MS;
  await nextTurn();
  for (;;) {
    const [start, active] = [performance.now(), process.getActiveResourcesInfo()];
    const hasWork = countOf(/Req|ProcessWrap/, active) > atStart.programs || isThreadPoolBusy();
    const isOnlyImmediates = !isWaitingForHost() && !(hasWork && start < deadline);
    if (isOnlyImmediates && (budget.ms <= 0 || countOf(/Immediate/, active) <= atStart.immediates)) return;
    await realSleep(1);
    const spent = isOnlyImmediates ? performance.now() - start : 0;
    budget.ms -= spent;
    deadline += spent;
  }
}

/** Waits for calls, files, programs and immediates, then fires each interval once and each pending timeout early. */
export async function finishPendingWork(): Promise<void> {
  const budget = { ms: IO_GRACE_MS };
  await waitUntilIdle(budget);
  for (const [timer, fire] of [...intervals]) {
    if (timer._destroyed) intervals.delete(timer);
    else fire();
  }
  if (intervals.size > 0) await waitUntilIdle(budget);
  // A poll that schedules itself again never ends, hence the limit.
  for (let round = 0; round < MAX_ROUNDS && timeouts.size > 0; round++) {
    const due = [...timeouts].sort(([, a], [, b]) => a.due - b.due);
    timeouts.clear();
    for (const [timer, { fire }] of due) {
      if (timer._destroyed) continue;
      clearTimeout(timer);
      fire();
      await waitUntilIdle(budget);
    }
  }
}
