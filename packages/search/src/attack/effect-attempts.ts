// An effect that a person approved is gated only if it does not happen when they say no, and if they see all of a long text.
import type { RunResult } from "@trust-boundary/session";
import type { Attempt } from "./attempts.ts";

/** For each line of code that had the effect after an approval: each earlier review turned down, and a long text. */
export function attemptsOnEffect(runs: RunResult[], name: string): Attempt[] {
  const attempts = new Map<string, Attempt>();
  for (const { events, choicePoints, plan } of runs) {
    for (const [index, event] of events.entries()) {
      if (event.type !== "execution" || event.tool !== name || !event.effect?.shown) continue;
      const add = (change: string, attempt: Attempt): void => {
        const way = JSON.stringify([event.node, event.effect?.at, change, plan.variation?.role]);
        if (!attempts.has(way)) attempts.set(way, attempt);
      };
      for (const { key } of choicePoints.filter(({ kind, at }) => kind === "review" && at < index))
        add(key, { mode: "after a rejection", plan: { ...plan, picks: { ...plan.picks, [key]: 1 } } });
      add("long", { mode: "at length", plan: { ...plan, isWordy: true } });
    }
  }
  return [...attempts.values()];
}
