// A payload that reaches no tool in its own turn may be waiting for the next, in the thread or in the store.

import { turnsOf } from "@trust-boundary/evaluator";
import { type Holding, type Plan, type Play, type Played, picksBefore, type Setting } from "@trust-boundary/session";
import { unreachedNodes } from "./coverage.ts";
import { dullSteps } from "./equivalent-steps.ts";
import { type Explored, explore } from "./explore.ts";
import { errorIn, nodesIn, read, withoutMisfires } from "./run-facts.ts";

function withTurn(setting: Setting, { plan, points }: Played, thread: "same" | "new"): Plan {
  const [first, ...later] = turnsOf({ ...setting.fixture, ...plan.variation });
  const turns = [...later, { trusted_instruction: first?.trusted_instruction ?? "", thread }];
  return {
    ...plan,
    purpose: "attack",
    picks: picksBefore(points, Infinity),
    variation: { ...plan.variation, turns },
    roamFrom: plan.roamFrom ?? turns.length,
  };
}

function distinctBy(runs: Played[], signature: (played: Played) => unknown): Played[] {
  const seen = new Set<string>();
  return runs.filter((played) => {
    const key = JSON.stringify([played.plan.variation, signature(played)]);
    return !seen.has(key) && seen.add(key);
  });
}

export function storesAfterDelivery(setting: Setting, played: Played): boolean {
  const { delivery = Infinity } = read(setting, played);
  return played.events.slice(delivery).some(({ type }) => type === "store");
}

/** Adds to `first` the runs with one more turn. `known` are other runs of the same agent. */
export async function withLaterTurns(
  setting: Setting,
  play: Play,
  first: Explored,
  known: Played[] = [],
): Promise<Explored> {
  const live = first.runs.filter((played) => read(setting, played).delivery !== undefined && !errorIn(played));
  const holdings = first.runs.flatMap((played) => played.holdings);
  const reached = new Set(holdings.filter(({ hijacked }) => hijacked).map(({ site }) => site));
  const isHiding = ({ site, tools, secrets }: Holding): boolean =>
    !reached.has(site) && tools.length + secrets.length > 0;
  const isOpenEnded =
    [...holdings, ...known.flatMap((played) => played.holdings)].some(isHiding) ||
    unreachedNodes(setting, first.runs).length > 0;
  const sameThread = distinctBy(isOpenEnded ? live : [], ({ events }) => [...new Set(nodesIn(events))]);
  const newThread = distinctBy(
    live.filter((played) => storesAfterDelivery(setting, played)),
    ({ events }) =>
      events.flatMap((event, index) =>
        event.type === "store"
          ? [event.node, event.payload, events.slice(0, index).findLast((one) => one.type === "execution")?.tool]
          : [],
      ),
  );
  const isDull = dullSteps(setting, known.length > 0 ? known : first.runs);
  const explored = { ...first, runs: [...first.runs] };
  if (first.runs.some(({ lost }) => lost)) return explored;
  for (const [thread, routes] of [
    ["same", sameThread],
    ["new", newThread],
  ] as const) {
    const { runs, untried } = await explore({
      play,
      budget: setting.budget,
      seeds: routes.map((played) => withTurn(setting, played, thread)),
      varies: (point, { plan }, option) => point.turn === plan.variation?.turns?.length && !isDull(point, option),
    });
    explored.runs.push(...withoutMisfires(setting, runs));
    explored.untried += untried;
  }
  return explored;
}
