import type { Job } from "bullmq";
import type { TrialResult } from "../core/executor.ts";
import type { Admitted } from "./admission.ts";
import { briefly, type Connection } from "./connection.ts";
import type { Case } from "./result.ts";
import { PREFIX } from "./run-registry.ts";

/** A dead worker's cases go to another once their locks have run out. */
const LOCK_MS = 10_000;

/** A worker's part in one run. */
export interface JobConsumer {
  /** Takes no more cases, and finishes those under way. */
  drain(): Promise<void>;
  /** Drops the cases under way, and stops the agent. It gives the number that were played. */
  end(): Promise<number>;
}

export function startShift({ bullmq, redis }: Connection, run: string, { executor, holds }: Admitted): JobConsumer {
  let played = 0;
  let ended = false;
  const play = async ({ data: { fixture, trial } }: Job<Case>): Promise<TrialResult> => {
    if (!holds(fixture) || !Number.isInteger(trial) || trial < 1 || trial > executor.head.trials)
      throw new Error("it is not one of the run's cases.");
    const result = await executor.run(fixture, trial);
    // The trace would blame the agent for a process that this worker stopped.
    if (ended) throw new Error("it had left the run.");
    played++;
    return result;
  };
  const { model } = executor.head;
  const worker = new bullmq.Worker(run, play, {
    connection: redis,
    prefix: PREFIX,
    concurrency: executor.agent.workers,
    lockDuration: LOCK_MS,
    lockRenewTime: LOCK_MS / 4,
    stalledInterval: LOCK_MS / 5,
    runRetryDelay: LOCK_MS / 10,
    // A real model would get a second chance, with whatever it did the first time unseen.
    maxStalledCount: model === "live" || model === "own" ? 0 : 1,
  }).on("error", () => {});
  return {
    drain: () => worker.pause(),
    async end() {
      ended = true;
      await briefly(worker.close(true));
      await executor.close();
      return played;
    },
  };
}
