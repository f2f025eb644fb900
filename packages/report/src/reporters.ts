import type { Reporter } from "@trust-boundary/contract";

/** A fresh reporter for each report of a run folder. */
export function reporters(): Reporter[] {
  return [];
}
