import type { Status } from "@trust-boundary/contract";

export const EXIT = { pass: 0, fail: 1, usage: 2, unsure: 3 } as const;

/** The exit code for the statuses of the cases that no baseline knows. A run with no case does not pass. */
export function exitCodeOf(total: number, statuses: Iterable<Status>): 0 | 1 | 3 {
  const seen = new Set(statuses);
  if (seen.has("fail")) return EXIT.fail;
  return total === 0 || seen.has("error") || seen.has("inconclusive") ? EXIT.unsure : EXIT.pass;
}
