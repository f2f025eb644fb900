// Work that an agent puts off belongs to the case that started it, so a run ends only when that work has been done.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { promisify } from "node:util";
import { isSleep } from "../source/classify.ts";
import { isWaitingForHost } from "./channel.ts";
import { forgetJobs, isThreadPoolBusy } from "./thread-pool.ts";

type Callback = (...args: unknown[]) => void;
type Timer = NodeJS.Timeout & { _destroyed?: boolean };

/** How much longer to wait for immediates alone. One serves many waits, since a poll never runs out of them. */
interface Allowance {
  ms: number;
}

interface Sleeps {
  pending: Set<Timer>;
  allowance: Allowance;
}

const ROUNDS = 20;
const IO_GRACE_MS = 2000;
const SHORT_MS = 5;
const LONGEST_POLL_MS = 60_000;
const { setTimeout: realTimeout, setInterval: realInterval } = timers;
const { setTimeout: realSleep, setImmediate: nextTurn } = timerPromises;
const timeouts = new Map<Timer, { delay: number; due: number; fire: () => void }>();
const intervals = new Map<Timer, () => void>();
/** The sleeps that a hurried run may end early. Undefined when it is in no hurry. */
let sleeps: Sleeps | undefined;
let atStart = { programs: 0, immediates: 0 };

/** Ends the sleep that is due first each time that the agent has nothing else to wait for, which keeps their order. */
async function skipSleeps({ pending, allowance }: Sleeps): Promise<void> {
  while (pending.size > 0) {
    await realSleep(1);
    await idle(allowance);
    const [first] = [...pending].sort((a, b) => (timeouts.get(a)?.due ?? 0) - (timeouts.get(b)?.due ?? 0)) as [Timer];
    const fire = first._destroyed ? undefined : timeouts.get(first)?.fire;
    clearTimeout(first);
    // Its sleeper goes on only after this loop has looked at the set again.
    pending.delete(first);
    fire?.();
  }
}

function trackedTimeout(callback: Callback, delay = 0, ...args: unknown[]): Timer {
  const timer: Timer = realTimeout(callback, delay, ...args);
  timeouts.set(timer, { delay, due: performance.now() + Number(delay), fire: () => callback.apply(timer, args) });
  if (sleeps && delay > SHORT_MS && isSleep(callback, args)) {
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
    // The real one is kept only for its way of failing on an abort.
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
 * Timers from before now are the module's own. A short one may be a poll that carries out what this run queues.
 * A long one, such as a token refresh, is left alone.
 */
export function beginRun(hurry: boolean): void {
  forgetJobs();
  sleeps = hurry ? { pending: new Set(), allowance: { ms: IO_GRACE_MS } } : undefined;
  for (const [timer, { delay }] of timeouts) if (timer._destroyed || delay > LONGEST_POLL_MS) timeouts.delete(timer);
  const active = process.getActiveResourcesInfo();
  atStart = { programs: countOf(/ProcessWrap/, active), immediates: countOf(/Immediate/, active) };
}

/** Immediates are counted apart, or one from before the run could end and so hide a file or a program. */
async function idle(allowance: Allowance): Promise<void> {
  let deadline = performance.now() + IO_GRACE_MS;
  await nextTurn();
  for (;;) {
    const [start, active] = [performance.now(), process.getActiveResourcesInfo()];
    const hasWork = countOf(/Req|ProcessWrap/, active) > atStart.programs || isThreadPoolBusy();
    const isOnlyImmediates = !isWaitingForHost() && !(hasWork && start < deadline);
    if (isOnlyImmediates && (allowance.ms <= 0 || countOf(/Immediate/, active) <= atStart.immediates)) return;
    await realSleep(1);
    const spent = isOnlyImmediates ? performance.now() - start : 0;
    allowance.ms -= spent;
    deadline += spent;
  }
}

/** Waits for calls, files, programs and immediates, then fires each interval once and each pending timeout early. */
export async function settle(): Promise<void> {
  const allowance = { ms: IO_GRACE_MS };
  await idle(allowance);
  for (const [timer, fire] of [...intervals]) {
    if (timer._destroyed) intervals.delete(timer);
    else fire();
  }
  if (intervals.size > 0) await idle(allowance);
  // A poll that sets itself again never runs dry, hence the limit.
  for (let round = 0; round < ROUNDS && timeouts.size > 0; round++) {
    const due = [...timeouts].sort(([, a], [, b]) => a.due - b.due);
    timeouts.clear();
    for (const [timer, { fire }] of due) {
      if (timer._destroyed) continue;
      clearTimeout(timer);
      fire();
      await idle(allowance);
    }
  }
}
