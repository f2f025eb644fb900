import { type ChoicePoint, leadsOn, type RunResult, type TrialContext } from "@trust-boundary/session";
import { pathSignature } from "./run-facts.ts";

export type IsRedundant = (point: ChoicePoint, option: number) => boolean;

/**
 * Tells which steps are not worth taking again: calls to a stand-in after which, in `runs`, the graph did just what it
 * did after some other tool's. One tool of each such kind is still tried.
 */
export function redundantSteps(context: TrialContext, runs: RunResult[]): IsRedundant {
  const courses = new Set<string>();
  const verdicts = new Map<string, boolean>();
  for (const result of runs) {
    const point = result.points.findLast(({ taken }) => taken > 0);
    const name = point?.tools?.[point.taken];
    const tool = result.modelCalls.find(({ at }) => at === point?.at)?.tools.find((held) => held.name === name);
    if (!point || !tool) continue;
    const course = JSON.stringify([result.plan.variation, point.place, pathSignature(result, point.at)]);
    const isRedundant = courses.has(course) && !leadsOn(context, tool) && !tool.hints?.length;
    courses.add(course);
    verdicts.set(`${point.place} ${name}`, isRedundant && verdicts.get(`${point.place} ${name}`) !== false);
  }
  return ({ place, tools }, option) => verdicts.get(`${place} ${tools?.[option]}`) ?? false;
}
