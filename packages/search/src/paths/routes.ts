// Everywhere that one source's text can get to.

import { picksBefore, type RunPlan, type RunResult, type TrialContext } from "@trust-boundary/session";
import { type InjectionPoint, injectionPointsIn, wayTo } from "../attack/injection-points.ts";
import { roaming } from "../explore/discovery.ts";
import { redundantSteps } from "../explore/equivalent-steps.ts";
import { withLaterTurns } from "../explore/later-turns.ts";
import { dropHarnessCrashes, parseRun } from "../explore/run-facts.ts";
import { fixtureFor, type ScanContext } from "../scan/scan-context.ts";
import type { Source } from "./matrix.ts";

export interface Routes {
  source: Source;
  context: TrialContext;
  /** Only those in which the payload arrived. */
  runs: RunResult[];
  untried: number;
  injectionPoints: InjectionPoint[];
}

/** Where in a run without the payload it would have come in, if anywhere. */
function entryOf(context: TrialContext, source: Source, result: RunResult): { at: number; place: string } | undefined {
  if (source.kind === "input") return { at: 0, place: "" };
  if (source.kind === "description") {
    const modelCall = result.modelCalls.find(({ tools }) => tools.some(({ name }) => name === source.tool.name));
    return modelCall && { at: modelCall.at, place: modelCall.site };
  }
  const call = parseRun(context, result).executed.find(({ tool }) => tool === source.name);
  return (
    call && { at: call.event, place: `${call.node} ${result.modelCalls.findLast(({ at }) => at < call.event)?.site}` }
  );
}

/** The runs without a payload already show each way to the source, so they are played again with one. */
export function seedsFor(context: TrialContext, source: Source, discovered: RunResult[]): RunPlan[] {
  const seeds = new Map<string, RunPlan>();
  for (const result of discovered) {
    const entry = entryOf(context, source, result);
    const key = entry && JSON.stringify([result.plan.variation, entry.place, wayTo(context, result, entry)]);
    if (entry && key && !seeds.has(key))
      seeds.set(key, { ...roaming(result.plan.variation), picks: picksBefore(result.points, entry.at) });
  }
  return [...seeds.values()];
}

export async function routesFrom(scanContext: ScanContext, source: Source, discovered: RunResult[]): Promise<Routes> {
  const context = scanContext.contextFor(fixtureFor(source.name));
  const deliveryIn = (result: RunResult): number => parseRun(context, result).delivery ?? Infinity;
  const isRedundant = redundantSteps(context, discovered);
  const seeds = seedsFor(context, source, discovered);
  const first = await scanContext.explore(
    context,
    seeds,
    (point, result, option) => point.at > deliveryIn(result) && !isRedundant(point, option),
  );
  const all = await withLaterTurns(
    context,
    scanContext.graphRunner(context),
    { ...first, runs: dropHarnessCrashes(context, first.runs) },
    discovered,
  );
  const runs = all.runs.filter((result) => deliveryIn(result) < Infinity);
  return { source, context, runs, untried: all.untried, injectionPoints: injectionPointsIn(context, runs) };
}
