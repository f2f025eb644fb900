import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "@trust-boundary/contract";
import type { Job, Queue } from "bullmq";
import type { TrialResult } from "../core/executor.ts";
import { type Case, lostTrial, trialFrom } from "./result.ts";

const POLL_MS = 20;
const BATCH = 64;

interface Pending {
  asked: Case;
  settle(trial: TrialResult): void;
}

function failureOf({ failedReason = "" }: Job): string {
  return failedReason.includes("stalled")
    ? "each worker that took this case died or lost Redis. If the case is the cause, run it without --queue to see why."
    : `a worker could not play this case: ${failedReason}`;
}

/**
 * The cases that a host has out. It asks for finished jobs and does not listen for events, since an event that is
 * missed while the connection is down is missed for good.
 */
export class Cases {
  readonly #queue: Queue<Case, unknown>;
  readonly #model: Summary["model"];
  readonly #pending = new Map<string, Pending>();
  readonly #unsent: [id: string, asked: Case][] = [];
  #made = 0;
  #ended: string | undefined;

  constructor(queue: Queue<Case, unknown>, model: Summary["model"]) {
    this.#queue = queue;
    this.#model = model;
  }

  get waiting(): boolean {
    return this.#pending.size > 0;
  }

  async play(asked: Case): Promise<TrialResult> {
    if (this.#ended !== undefined) return lostTrial(asked, this.#model, this.#ended);
    const id = `case-${this.#made++}`;
    this.#unsent.push([id, asked]);
    return new Promise((settle) => this.#pending.set(id, { asked, settle }));
  }

  /** Every case that is still out, or is asked for later, becomes an error with this message. */
  end(message: string): void {
    this.#ended ??= message;
    for (const { asked, settle } of this.#pending.values()) settle(lostTrial(asked, this.#model, message));
    this.#pending.clear();
  }

  /** Sends cases and collects results until `end`. It throws if Redis refuses a command or drops a job. */
  async exchange(): Promise<void> {
    while (this.#ended === undefined) {
      const jobs = this.#unsent.splice(0).map(([jobId, data]) => ({ name: "case", data, opts: { jobId } }));
      if (jobs.length > 0) await this.#queue.addBulk(jobs);
      if (await this.#collect()) continue;
      const out = this.#pending.size - this.#unsent.length;
      if (out > 0 && (await this.#queue.getJobCountByTypes("wait", "active", "completed", "failed")) < out)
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
          ? lostTrial(pending.asked, this.#model, failureOf(job))
          : trialFrom(job.returnvalue, pending.asked, this.#model),
      );
    }
    await Promise.all(finished.map((job) => job.remove()));
    return finished.length > 0;
  }
}
