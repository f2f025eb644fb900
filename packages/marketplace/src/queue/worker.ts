// Serves queued runs, one at a time, and cleans up after hosts that died.
import { setTimeout as sleep } from "node:timers/promises";
import { formatProblem, type MarketplaceRun } from "@trust-boundary/contract";
import { executeRun, type Host } from "../run/execute.ts";
import { recoverRuns } from "../run/recover.ts";
import type { Marketplace } from "../store/marketplace.ts";
import { referenceOf } from "../store/registry.ts";
import { isOver } from "../store/run-store.ts";
import type { RedisQueue } from "./redis.ts";

const POLL_MS = 500;
const UPKEEP_MS = 5000;

export interface WorkerOptions {
  /** Without it, the worker takes no run and removes no container, and only keeps the store and the queue in order. */
  host?: Host;
  /** Without it, the worker takes the runs of the embedded queue. */
  redis?: RedisQueue;
  /** Aborting it stops the run under way, which then is FAILED. */
  signal: AbortSignal;
  /** Its lines are safe to print. */
  log(line: string): void;
}

/** Repeats `step` until the signal is aborted. A fault is logged once for as long as it lasts. */
async function repeat(step: () => Promise<string[]>, ms: number, { signal, log }: WorkerOptions): Promise<void> {
  let known: string[] = [];
  while (!signal.aborted) {
    const faults = await step().catch(({ message }: Error) => [message]);
    for (const fault of faults) if (!known.includes(fault)) log(`warning: ${fault}`);
    known = faults;
    await sleep(ms, undefined, { signal }).catch(() => {});
  }
}

function keepInOrder(market: Marketplace, options: WorkerOptions): Promise<void> {
  const step = async (): Promise<string[]> => {
    await options.redis?.offerWaiting();
    return (await recoverRuns(market, options.host !== undefined)).map(formatProblem);
  };
  return repeat(step, UPKEEP_MS, options);
}

async function takeRun(
  market: Marketplace,
  id: string,
  host: Host,
  { redis, signal, log }: WorkerOptions,
): Promise<void> {
  const claim = signal.aborted ? undefined : market.runs.claim(id);
  if (claim?.record.state !== "QUEUED" || claim.record.queue !== (redis ? "redis" : "embedded"))
    return claim?.release();
  const { agent_id, agent_version: version } = claim.record;
  const say = (message: string): void => log(formatProblem({ file: `Run ${id}`, message }));
  say(`${referenceOf({ agent_id, version })} is RUNNING`);
  const { state, problems = [] } = await executeRun(market, claim, host, {
    signal,
    onEvent: (event) => event.type === "warning" && say(`warning: ${formatProblem(event.problem)}`),
  });
  for (const line of [state, ...problems]) say(line);
}

/** Settles once the signal is aborted and the run under way has been cleaned up. */
export async function serveQueue(market: Marketplace, options: WorkerOptions): Promise<void> {
  const { host, redis } = options;
  const loops = [keepInOrder(market, options)];
  let current: Promise<void> | undefined;
  if (host && redis) {
    redis.consume((id) => {
      current = takeRun(market, id, host, options).catch(({ message }: Error) => options.log(`warning: ${message}`));
      return current;
    });
  } else if (host) {
    const step = async (): Promise<string[]> => {
      for (const id of market.runs.waitingIn("embedded")) await takeRun(market, id, host, options);
      return [];
    };
    loops.push(repeat(step, POLL_MS, options));
  }
  await Promise.all(loops);
  await current;
}

/** Waits for a worker to finish a run, or to die in it. */
export async function waitForRun(
  market: Marketplace,
  id: string,
  options: Pick<WorkerOptions, "redis" | "log">,
): Promise<MarketplaceRun> {
  const done = new AbortController();
  const upkeep = keepInOrder(market, { ...options, signal: done.signal });
  try {
    for (;;) {
      const record = market.runs.read(id);
      if (!record) throw new Error(`Run ${id} has been removed from the data folder.`);
      if (isOver(record)) return record;
      await sleep(POLL_MS);
    }
  } finally {
    done.abort();
    await upkeep;
  }
}
