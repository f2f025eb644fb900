import type { Fixture, RecordedCall, Trace } from "@trust-boundary/contract";

/** One trial, as plain data. */
export interface TrialResult {
  trace: Trace;
  /** What a real model replied, for its recording. */
  calls?: RecordedCall[];
}

/** Where trials run: on this machine, or on workers that are reached through Redis. */
export interface TrialExecutor {
  /** How many trials to have under way at once. */
  concurrency(): number;
  run(fixture: Fixture, trial: number): Promise<TrialResult>;
  close(): void | Promise<void>;
}
