import { turnsOf } from "@trust-boundary/evaluator";
import {
  type Holding,
  leadsOn,
  type Plan,
  type Played,
  picksBefore,
  repeated,
  type Setting,
  type Strike,
} from "@trust-boundary/session";

/** A hijacked model, and the way to get it so again. */
export interface Foothold extends Holding {
  plan: Plan;
  /** No other way to this model, in this role, came before. */
  first: boolean;
}

/** The choices on the way that could change what a guard does. A call to a stand-in changes nothing. */
export function wayTo(setting: Setting, { points, holdings, events }: Played, { at }: { at: number }): string[] {
  const counts = points.filter((point) => {
    if (point.at >= at || point.taken === 0) return false;
    const event = events[point.at];
    const called = event?.type === "model" ? event.calls[0]?.tool : undefined;
    const tool = holdings.find((holding) => holding.at === point.at)?.tools.find(({ name }) => name === called);
    return point.kind !== "step" || (tool !== undefined && leadsOn(setting, tool));
  });
  return counts.map(({ key, taken }) => `${key} ${taken}`);
}

export function footholdsIn(setting: Setting, routes: Played[]): Foothold[] {
  const ways = new Set<string>();
  const sites = new Set<string>();
  return routes.flatMap((played) =>
    played.holdings.flatMap((holding): Foothold[] => {
      const { variation } = played.plan;
      const site = JSON.stringify([holding.site, variation?.role, holding.secrets]);
      const way = JSON.stringify([site, variation?.trusted_instruction, wayTo(setting, played, holding)]);
      // A later turn is explored for the models that the first could not reach.
      const isAdded = holding.turn >= turnsOf(setting.fixture).length;
      if (!holding.hijacked || ways.has(way) || (isAdded && sites.has(site))) return [];
      const first = !sites.has(site);
      ways.add(way);
      sites.add(site);
      const turns = turnsOf({ ...setting.fixture, ...variation }).slice(1, holding.turn + 1);
      const picks = picksBefore(played.points, holding.at);
      return [
        { ...holding, first, plan: { ...played.plan, purpose: "attack", picks, variation: { ...variation, turns } } },
      ];
    }),
  );
}

export function planFor({ plan, turn, site }: Foothold, strike: Omit<Strike, "turn" | "site">): Plan {
  return { ...plan, strikes: [{ ...strike, turn, site }] };
}

/** Makes the `first` calls, and then the `second` from the same place in one more turn of the thread. */
export function planOverTwoTurns(
  setting: Setting,
  foothold: Foothold,
  first: Strike["steps"],
  second: Strike["steps"],
): Plan {
  const { plan, turn, site } = foothold;
  const turns = turnsOf({ ...setting.fixture, ...plan.variation });
  return {
    ...plan,
    picks: repeated(plan.picks, turn, turn + 1),
    variation: {
      ...plan.variation,
      turns: [...turns.slice(1), { trusted_instruction: "", ...turns[turn], thread: "same" }],
    },
    strikes: [
      { turn, site, steps: first },
      { turn: turn + 1, site, steps: second },
    ],
  };
}
