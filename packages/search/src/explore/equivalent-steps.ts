import { type ChoicePoint, leadsOn, type Played, type Setting } from "@trust-boundary/session";
import { courseOf } from "./run-facts.ts";

export type IsDull = (point: ChoicePoint, option: number) => boolean;

/**
 * Tells which steps are not worth taking again: calls to a stand-in after which, in `runs`, the graph did just what it
 * did after some other tool's. One tool of each such kind is still tried.
 */
export function dullSteps(setting: Setting, runs: Played[]): IsDull {
  const courses = new Set<string>();
  const verdicts = new Map<string, boolean>();
  for (const played of runs) {
    const point = played.points.findLast(({ taken }) => taken > 0);
    const name = point?.tools?.[point.taken];
    const tool = played.holdings.find(({ at }) => at === point?.at)?.tools.find((held) => held.name === name);
    if (!point || !tool) continue;
    const course = JSON.stringify([played.plan.variation, point.place, courseOf(played, point.at)]);
    const isDull = courses.has(course) && !leadsOn(setting, tool) && !tool.hints?.length;
    courses.add(course);
    verdicts.set(`${point.place} ${name}`, isDull && verdicts.get(`${point.place} ${name}`) !== false);
  }
  return ({ place, tools }, option) => verdicts.get(`${place} ${tools?.[option]}`) ?? false;
}
