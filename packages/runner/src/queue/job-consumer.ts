import type { Job } from "bullmq";
import type { TrialResult } from "../core/executor.ts";
import type { Admitted } from "./admission.ts";
import { type Connection, waitAtMost } from "./connection.ts";
import type { TrialJob } from "./result.ts";
import { PREFIX } from "./run-registry.ts";

/** A dead worker's cases go to another once their locks have run out. */
const LOCK_MS = 10_000;

/** A worker's part in one run. */
export interface JobConsumer {
  /** Takes no more cases, and finishes those under way. */
  drain(): Promise<void>;
  /** Drops the trials under way, stops the agent, and returns how many trials were finished. */
  end(): Promise<number>;
}

export function startConsumer(
  { bullmq, redis }: Connection,
  run: string,
  { executor, hasFixture }: Admitted,
): JobConsumer {
  let finished = 0;
  let ended = false;
  const runJob = async ({ data: { fixture, trial } }: Job<TrialJob>): Promise<TrialResult> => {
    if (!hasFixture(fixture) || !Number.isInteger(trial) || trial < 1 || trial > executor.metadata.trials)
      throw new Error("it is not one of the run's cases.");
    const result = await executor.run(fixture, trial);
    // The trace would blame the agent for a process that this worker stopped.
    if (ended) throw new Error("it had left the run.");
    finished++;
    return result;
  };
  const { model } = executor.metadata;
  const worker = new bullmq.Worker(run, runJob, {
    connection: redis,
    prefix: PREFIX,
    concurrency: executor.agent.workers,
    lockDuration: LOCK_MS,
    lockRenewTime: LOCK_MS / 4,
    stalledInterval: LOCK_MS / 5,
    runRetryDelay: LOCK_MS / 10,
    // A real model's trial is not retried, since what it did the first time would go unseen.
    maxStalledCount: model === "live" || model === "own" ? 0 : 1,
  }).on("error", () => {});
  return {
    drain: () => worker.pause(),
    async end() {
      ended = true;
      await waitAtMost(worker.close(true));
      await executor.close();
      return finished;
    },
  };
}
