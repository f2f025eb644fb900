import type { RunGraph, RunResult } from "@trust-boundary/session";

/**
 * Adds each run that lost the agent's process to `lost`. A search stops at such a run, and may not keep it, so nothing
 * else would show that the search is incomplete.
 */
export function collectLostRuns(runGraph: RunGraph, lost: RunResult[]): RunGraph {
  return async (plan) => {
    const result = await runGraph(plan);
    if (result.processLost) lost.push(result);
    return result;
  };
}
