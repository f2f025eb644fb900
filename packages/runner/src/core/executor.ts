import type { Fixture, RecordedCall, Trace } from "@trust-boundary/contract";

/** One trial, as plain data. */
export interface Trial {
  trace: Trace;
  /** What a real model replied, for its recording. */
  calls?: RecordedCall[];
}

/** Whatever turns a fixture into a trace. */
export interface Player {
  /** How many trials to have under way at once. */
  concurrency(): number;
  play(fixture: Fixture, trial: number): Promise<Trial>;
  close(): void | Promise<void>;
}
