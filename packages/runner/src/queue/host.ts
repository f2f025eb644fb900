// The host's end of a queued run. Workers only play: every trace is judged here.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, type RunControl } from "@trust-boundary/contract";
import type { TrialExecutor } from "../core/executor.ts";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "../local/executor.ts";
import type { Prepared } from "../local/prepare.ts";
import { Cases } from "./cases.ts";
import { briefly, connect, queueError } from "./connection.ts";
import type { Case } from "./result.ts";
import { BEAT_MS, PREFIX, RunRegistry } from "./run-registry.ts";
import { buildRunSpec } from "./run-spec.ts";
import { WorkerMonitor } from "./worker-monitor.ts";

/** The most cases in Redis at once, which bounds its memory and the host's. */
const WINDOW = 256;

/** Resolves once a worker has taken up the run, so that a run which nobody serves writes nothing. */
export async function startQueueExecutor(
  local: LocalExecutor,
  prepared: Prepared,
  options: RunOptions,
  { signal, onEvent }: RunControl,
): Promise<TrialExecutor> {
  if (options.maxCalls !== undefined) {
    const message = "cannot be held across a queue's workers. Leave out --queue, or set a limit at the provider.";
    throw new InputError([{ file: "--max-calls", message }]);
  }
  const say = (message: string): void => onEvent({ type: "warning", problem: { file: "--queue", message } });
  const roll = new WorkerMonitor(say);
  const offer = await buildRunSpec(local, prepared, options);
  await local.close();
  const { bullmq, redis, name } = await connect(options.queue ?? "");
  const run = randomUUID();
  const board = new RunRegistry(redis);
  const queue = new bullmq.Queue<Case, unknown>(run, {
    connection: redis,
    prefix: PREFIX,
    streams: { events: { maxLen: 1 } },
  }).on("error", () => {});
  const cases = new Cases(queue, local.head.model);

  let [begun, closed, answered] = [false, false, true];
  let fault: string | undefined;
  const giveUp = (message: string): void => {
    if (closed || fault !== undefined) return;
    fault = message;
    if (begun) say(`${message} The cases that are left are errors: run them with --resume.`);
    cases.end(`the queue gave out: ${message}`);
  };
  const broke = ({ message }: Error): void => giveUp(`Redis at ${name} failed: ${message.replace(/\.$/, "")}.`);
  const listen = async (): Promise<void> => {
    await board.offers();
    await board.post(run, offer);
    for (; !closed && fault === undefined; await sleep(BEAT_MS)) {
      if (!(await board.renew(run))) throw new Error("it no longer has the run");
      for (const [worker, report] of await board.takeReports(run)) roll.hear(worker, report);
      answered = true;
    }
  };
  // Apart from `listen`, which stands still while Redis is away.
  const watch = setInterval(() => {
    const away = answered && redis.status === "ready" ? undefined : name;
    const lack = begun && !cases.waiting ? undefined : roll.pass((2 * BEAT_MS) / 1000, away);
    answered = false;
    if (lack !== undefined) giveUp(lack);
  }, 2 * BEAT_MS);
  listen().catch(broke);
  const exchanging = cases.exchange().catch(broke);

  const close = async (): Promise<void> => {
    closed = true;
    clearInterval(watch);
    cases.end("the run was stopped.");
    await briefly(exchanging.then(() => queue.close()).then(() => board.remove(run)));
    redis.disconnect();
  };
  while (!roll.served && fault === undefined && !signal?.aborted) await sleep(BEAT_MS / 10);
  if (fault !== undefined || signal?.aborted) {
    await close();
    throw fault === undefined ? signal?.reason : queueError(fault);
  }
  begun = true;
  return { concurrency: () => WINDOW, run: (fixture, trial) => cases.play({ fixture, trial }), close };
}
