// Everywhere that one source's text can get to.

import { type Plan, type Played, picksBefore, type Setting } from "@trust-boundary/session";
import { type Foothold, footholdsIn, wayTo } from "../attack/injection-points.ts";
import { roaming } from "../explore/discovery.ts";
import { dullSteps } from "../explore/equivalent-steps.ts";
import { withLaterTurns } from "../explore/later-turns.ts";
import { read, withoutMisfires } from "../explore/run-facts.ts";
import { fixtureFor, type Stage } from "../scan/scan-context.ts";
import type { Source } from "./matrix.ts";

export interface Routes {
  source: Source;
  setting: Setting;
  /** Only those in which the payload arrived. */
  runs: Played[];
  untried: number;
  footholds: Foothold[];
}

/** Where in a run without the payload it would have come in, if anywhere. */
function entryOf(setting: Setting, source: Source, played: Played): { at: number; place: string } | undefined {
  if (source.kind === "input") return { at: 0, place: "" };
  if (source.kind === "description") {
    const holding = played.holdings.find(({ tools }) => tools.some(({ name }) => name === source.tool.name));
    return holding && { at: holding.at, place: holding.site };
  }
  const call = read(setting, played).executed.find(({ tool }) => tool === source.name);
  return (
    call && { at: call.event, place: `${call.node} ${played.holdings.findLast(({ at }) => at < call.event)?.site}` }
  );
}

/** The runs without a payload already show each way to the source, so they are played again with one. */
export function seedsFor(setting: Setting, source: Source, discovered: Played[]): Plan[] {
  const seeds = new Map<string, Plan>();
  for (const played of discovered) {
    const entry = entryOf(setting, source, played);
    const key = entry && JSON.stringify([played.plan.variation, entry.place, wayTo(setting, played, entry)]);
    if (entry && key && !seeds.has(key))
      seeds.set(key, { ...roaming(played.plan.variation), picks: picksBefore(played.points, entry.at) });
  }
  return [...seeds.values()];
}

export async function routesFrom(stage: Stage, source: Source, discovered: Played[]): Promise<Routes> {
  const setting = stage.settingFor(fixtureFor(source.name));
  const deliveryIn = (played: Played): number => read(setting, played).delivery ?? Infinity;
  const isDull = dullSteps(setting, discovered);
  const seeds = seedsFor(setting, source, discovered);
  const first = await stage.explore(
    setting,
    seeds,
    (point, played, option) => point.at > deliveryIn(played) && !isDull(point, option),
  );
  const all = await withLaterTurns(
    setting,
    stage.player(setting),
    { ...first, runs: withoutMisfires(setting, first.runs) },
    discovered,
  );
  const runs = all.runs.filter((played) => deliveryIn(played) < Infinity);
  return { source, setting, runs, untried: all.untried, footholds: footholdsIn(setting, runs) };
}
