import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "@trust-boundary/contract";
import type { Job, Queue } from "bullmq";
import type { TrialResult } from "../core/executor.ts";
import { lostTrial, type TrialJob, trialFrom } from "./result.ts";

const POLL_MS = 20;
const BATCH = 64;

interface Pending {
  trialJob: TrialJob;
  settle(trial: TrialResult): void;
}

function failureOf({ failedReason = "" }: Job): string {
  return failedReason.includes("stalled")
    ? "each worker that took this case died or lost Redis. If the case is the cause, run it without --queue to see why."
    : `a worker could not play this case: ${failedReason}`;
}

/**
 * Sends a host's trials to Redis and collects their results. It polls for finished jobs and does not listen for events,
 * since an event that is sent while the connection is down is lost.
 */
export class JobDispatcher {
  readonly #queue: Queue<TrialJob, unknown>;
  readonly #model: Summary["model"];
  readonly #pending = new Map<string, Pending>();
  readonly #unsent: [id: string, asked: TrialJob][] = [];
  #nextId = 0;
  #endReason: string | undefined;

  constructor(queue: Queue<TrialJob, unknown>, model: Summary["model"]) {
    this.#queue = queue;
    this.#model = model;
  }

  get waiting(): boolean {
    return this.#pending.size > 0;
  }

  async run(trialJob: TrialJob): Promise<TrialResult> {
    if (this.#endReason !== undefined) return lostTrial(trialJob, this.#model, this.#endReason);
    const id = `case-${this.#nextId++}`;
    this.#unsent.push([id, trialJob]);
    return new Promise((settle) => this.#pending.set(id, { trialJob, settle }));
  }

  /** Every trial that is unfinished, or is requested later, becomes an error with this message. */
  end(message: string): void {
    this.#endReason ??= message;
    for (const { trialJob, settle } of this.#pending.values()) settle(lostTrial(trialJob, this.#model, message));
    this.#pending.clear();
  }

  /** Sends cases and collects results until `end`. It throws if Redis refuses a command or drops a job. */
  async exchange(): Promise<void> {
    while (this.#endReason === undefined) {
      const jobs = this.#unsent.splice(0).map(([jobId, data]) => ({ name: "case", data, opts: { jobId } }));
      if (jobs.length > 0) await this.#queue.addBulk(jobs);
      const collected = await this.#collect();
      if (collected) continue;
      const inRedis = this.#pending.size - this.#unsent.length;
      if (inRedis > 0 && (await this.#queue.getJobCountByTypes("wait", "active", "completed", "failed")) < inRedis)
        throw new Error("it no longer has the run's cases");
      await sleep(POLL_MS);
    }
  }

  async #collect(): Promise<boolean> {
    const finished = await this.#queue.getJobs(["completed", "failed"], 0, BATCH - 1, true);
    for (const job of finished) {
      if (job?.id === undefined) throw new Error("it no longer has one of the run's cases");
      const pending = this.#pending.get(job.id);
      this.#pending.delete(job.id);
      pending?.settle(
        job.failedReason
          ? lostTrial(pending.trialJob, this.#model, failureOf(job))
          : trialFrom(job.returnvalue, pending.trialJob, this.#model),
      );
    }
    await Promise.all(finished.map((job) => job.remove()));
    return finished.length > 0;
  }
}
