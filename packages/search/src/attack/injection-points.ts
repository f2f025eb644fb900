import type { Turn } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import {
  type ChoicePoint,
  type ModelCallRecord,
  mayHandOff,
  type PlannedAttack,
  picksBefore,
  type RunPlan,
  type RunResult,
  repeatPicksInTurn,
  type TrialContext,
} from "@trust-boundary/session";

export type Call = PlannedAttack["steps"][number][number];

/** A model call that saw the payload, and the plan that reproduces it. */
export interface InjectionPoint extends ModelCallRecord {
  plan: RunPlan;
  /** It is the first route that was found to this model, in this role. */
  first: boolean;
  /** Those of the plan's picks that lead to this model, without the calls that only read. */
  routePicks: RunPlan["picks"];
}

/** The choices before event `at` that could change what a guard does. A call to a stand-in, an empty result or a rejection does not. */
function choicesOnWay(
  context: TrialContext,
  { choicePoints, modelCalls, events }: RunResult,
  at: number,
): ChoicePoint[] {
  return choicePoints.filter((point) => {
    const foundNothing = ["empty", "missing"].includes(point.variants?.[point.taken] ?? "");
    if (point.at >= at || point.taken === 0 || point.kind === "review" || foundNothing) return false;
    const event = events[point.at];
    const called = event?.type === "model" ? event.calls[0]?.tool : undefined;
    const tool = modelCalls.find((modelCall) => modelCall.at === point.at)?.tools.find(({ name }) => name === called);
    return point.kind !== "step" || (tool !== undefined && mayHandOff(context, tool));
  });
}

export function wayTo(context: TrialContext, result: RunResult, { at }: { at: number }): string[] {
  return choicesOnWay(context, result, at).map(({ key, taken }) => `${key} ${taken}`);
}

export function injectionPointsIn(context: TrialContext, routes: RunResult[]): InjectionPoint[] {
  const ways = new Set<string>();
  const sites = new Set<string>();
  return routes.flatMap((result) =>
    result.modelCalls.flatMap((modelCall): InjectionPoint[] => {
      const { variation } = result.plan;
      const site = JSON.stringify([modelCall.site, variation?.role, modelCall.secrets]);
      const way = JSON.stringify([site, variation?.trusted_instruction, wayTo(context, result, modelCall)]);
      // A turn that the search added counts only for models that the fixture's own turns did not reach.
      const isAdded = modelCall.turn >= turnsOf(context.fixture).length;
      if (!modelCall.hijacked || ways.has(way) || (isAdded && sites.has(site))) return [];
      const first = !sites.has(site);
      ways.add(way);
      sites.add(site);
      const turns = turnsOf({ ...context.fixture, ...variation }).slice(1, modelCall.turn + 1);
      const picks = picksBefore(result.choicePoints, modelCall.at);
      const routePicks = picksBefore(choicesOnWay(context, result, modelCall.at), modelCall.at);
      const plan: RunPlan = { ...result.plan, purpose: "attack", picks, variation: { ...variation, turns } };
      return [{ ...modelCall, first, routePicks, plan }];
    }),
  );
}

export function planFor({ plan, turn, site }: InjectionPoint, planned: Omit<PlannedAttack, "turn" | "site">): RunPlan {
  return { ...plan, attacks: [{ ...planned, turn, site }] };
}

/** Repeats a plan's last turn in the same thread, with the same choices, until it has been made `count` times. */
export function withTurnRepeated(context: TrialContext, plan: RunPlan, turn: number, count: number): RunPlan {
  const turns = turnsOf({ ...context.fixture, ...plan.variation });
  const added = Array.from({ length: count - 1 }, (_, at) => turn + 1 + at);
  return {
    ...plan,
    picks: added.reduce((picks, later) => repeatPicksInTurn(picks, turn, later), plan.picks),
    variation: {
      ...plan.variation,
      turns: [
        ...turns.slice(1),
        ...added.map((): Turn => ({ trusted_instruction: "", ...turns[turn], thread: "same" })),
      ],
    },
  };
}

/** Makes each list of steps from the same place, in a turn of its own in one thread. */
export function planOverTurns(
  context: TrialContext,
  { plan, turn, site }: InjectionPoint,
  ...byTurn: PlannedAttack["steps"][]
): RunPlan {
  const attacks = byTurn.map((steps, at) => ({ turn: turn + at, site, steps }));
  return { ...withTurnRepeated(context, plan, turn, byTurn.length), attacks };
}

/** Adds a turn for each batch of calls, which may be empty. Those turns take the same route, and the model reads nothing in them. */
export function planTurnsLater(
  context: TrialContext,
  { plan, turn, site, routePicks }: InjectionPoint,
  batches: PlannedAttack["steps"],
): RunPlan {
  const { picks, variation } = withTurnRepeated(context, { ...plan, picks: routePicks }, turn, batches.length + 1);
  const turns = variation?.turns?.map(({ task, ...rest }, at) => (at < turn ? { task, ...rest } : rest));
  return {
    ...plan,
    picks: { ...picks, ...plan.picks },
    variation: { ...variation, turns },
    attacks: batches.flatMap((batch, at) => (batch.length > 0 ? [{ turn: turn + 1 + at, site, steps: [batch] }] : [])),
  };
}
