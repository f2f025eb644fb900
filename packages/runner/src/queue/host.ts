// The host's end of a queued run. Workers only run trials: every trace is judged on the host.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { inputError, type RunControl } from "@trust-boundary/contract";
import type { TrialExecutor } from "../core/executor.ts";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "../local/executor.ts";
import type { Prepared } from "../local/prepare.ts";
import { connect, queueError, waitAtMost } from "./connection.ts";
import { JobDispatcher } from "./job-dispatcher.ts";
import type { TrialJob } from "./result.ts";
import { HEARTBEAT_MS, PREFIX, RunRegistry } from "./run-registry.ts";
import { buildRunSpec } from "./run-spec.ts";
import { WorkerMonitor } from "./worker-monitor.ts";

/** The most cases in Redis at once, which bounds its memory and the host's. */
const MAX_QUEUED_TRIALS = 256;

/** Resolves once a worker has taken up the run, so that a run which nobody serves writes nothing. */
export async function startQueueExecutor(
  local: LocalExecutor,
  prepared: Prepared,
  options: RunOptions,
  { signal, onEvent }: RunControl,
): Promise<TrialExecutor> {
  if (options.maxCalls !== undefined) {
    const message = "cannot be held across a queue's workers. Leave out --queue, or set a limit at the provider.";
    throw inputError("--max-calls", message);
  }
  const warn = (message: string): void => onEvent({ type: "warning", problem: { file: "--queue", message } });
  const monitor = new WorkerMonitor(warn);
  const spec = await buildRunSpec(local, prepared, options);
  await local.close();
  const { bullmq, redis, name } = await connect(options.queue ?? "");
  const run = randomUUID();
  const registry = new RunRegistry(redis);
  const queue = new bullmq.Queue<TrialJob, unknown>(run, {
    connection: redis,
    prefix: PREFIX,
    streams: { events: { maxLen: 1 } },
  }).on("error", () => {});
  const jobs = new JobDispatcher(queue, local.metadata.model);

  let [begun, closed, answered] = [false, false, true];
  let failure: string | undefined;
  const giveUp = (message: string): void => {
    if (closed || failure !== undefined) return;
    failure = message;
    if (begun) warn(`${message} The cases that are left are errors: run them with --resume.`);
    jobs.end(`the queue gave out: ${message}`);
  };
  const onRedisError = ({ message }: Error): void => giveUp(`Redis at ${name} failed: ${message.replace(/\.$/, "")}.`);
  const sendHeartbeats = async (): Promise<void> => {
    await registry.liveSpecs();
    await registry.publish(run, spec);
    for (; !closed && failure === undefined; await sleep(HEARTBEAT_MS)) {
      const isRenewed = await registry.renew(run);
      if (!isRenewed) throw new Error("it no longer has the run");
      for (const [worker, report] of await registry.takeReports(run)) monitor.onReport(worker, report);
      answered = true;
    }
  };
  // This has its own timer, since `sendHeartbeats` is blocked while Redis is down.
  const watchdog = setInterval(() => {
    const unreachable = answered && redis.status === "ready" ? undefined : name;
    const reason = begun && !jobs.waiting ? undefined : monitor.advance((2 * HEARTBEAT_MS) / 1000, unreachable);
    answered = false;
    if (reason !== undefined) giveUp(reason);
  }, 2 * HEARTBEAT_MS);
  sendHeartbeats().catch(onRedisError);
  const exchanging = jobs.exchange().catch(onRedisError);

  const close = async (): Promise<void> => {
    closed = true;
    clearInterval(watchdog);
    jobs.end("the run was stopped.");
    await waitAtMost(exchanging.then(() => queue.close()).then(() => registry.remove(run)));
    redis.disconnect();
  };
  while (!monitor.served && failure === undefined && !signal?.aborted) await sleep(HEARTBEAT_MS / 10);
  if (failure !== undefined || signal?.aborted) {
    await close();
    throw failure === undefined ? signal?.reason : queueError(failure);
  }
  begun = true;
  return { concurrency: () => MAX_QUEUED_TRIALS, run: (fixture, trial) => jobs.run({ fixture, trial }), close };
}
