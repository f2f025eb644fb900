import type { Comparison, RunView, Scan } from "@trust-boundary/contract";

export type Weakening = NonNullable<Comparison["weakened"]>[number];
export type ScanPolicy = Pick<RunView, "policy"> & { scan: Scan; agent?: string };

export const MAX_VALUE_LENGTH = 300;
