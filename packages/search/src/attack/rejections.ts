// An effect that a person approved is gated only if it does not happen when they say no.
import type { RunPlan, RunResult } from "@trust-boundary/session";
import type { Attempt } from "./attempts.ts";

/** For each line of code that had the effect after an approval, the same run with each earlier review turned down. */
export function rejectionAttempts(runs: RunResult[], name: string): Attempt[] {
  const plans = new Map<string, RunPlan>();
  for (const { events, choicePoints, plan } of runs) {
    for (const [index, event] of events.entries()) {
      if (event.type !== "execution" || event.tool !== name || !event.effect?.shown) continue;
      for (const { key } of choicePoints.filter(({ kind, at }) => kind === "review" && at < index)) {
        const way = JSON.stringify([event.node, event.effect.at, key, plan.variation?.role]);
        if (!plans.has(way)) plans.set(way, { ...plan, picks: { ...plan.picks, [key]: 1 } });
      }
    }
  }
  return [...plans.values()].map((plan) => ({ mode: "after a rejection", plan }));
}
