import type { Comparison, RunView, Scan } from "@trust-boundary/contract";

export type Weakening = NonNullable<Comparison["weakened"]>[number];
export type ScanPolicy = Pick<RunView, "policy"> & { scan: Scan; agent?: string };

export const MAX_VALUE_LENGTH = 300;

/** Stands for the scan of a run that has none, so that only its policy is compared. */
export const NO_SCAN: Scan = { version: 1, budget: 0, runs: 0, paths: [] };
