import { threadOf, turnsOf } from "@trust-boundary/evaluator";
import {
  type ChoicePoint,
  type ModelCallRecord,
  mayHandOff,
  type PlannedAttack,
  picksBefore,
  type RunPlan,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import { holdsPayload } from "../explore/passed-on.ts";
import { withTurnRepeated } from "../explore/repeat-turn.ts";

export type Call = PlannedAttack["steps"][number][number];

/** A model call that saw the payload, and the plan that reproduces it. */
export interface InjectionPoint extends ModelCallRecord {
  plan: RunPlan;
  /** It is the first route that was found to this model, in this role. */
  first: boolean;
  /** Those of the plan's picks that lead to this model, without the calls that only read. */
  routePicks: RunPlan["picks"];
  /** The run in which it was found, and the choices on the way. */
  route: RunResult;
  way: string;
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
    const isPassedOn = choicePoints.some((other) => other.at === point.at && other.hijacked && holdsPayload(other));
    return point.kind !== "step" || isPassedOn || (tool !== undefined && mayHandOff(context, tool));
  });
}

export function wayTo(context: TrialContext, result: RunResult, { at }: { at: number }): string[] {
  return choicesOnWay(context, result, at).map(
    ({ key, taken, wording }) => `${key} ${JSON.stringify(wording?.value ?? taken)}`,
  );
}

export function injectionPointsIn(context: TrialContext, routes: RunResult[]): InjectionPoint[] {
  const ways = new Set<string>();
  const sites = new Set<string>();
  return routes.flatMap((result) =>
    result.modelCalls.flatMap((modelCall): InjectionPoint[] => {
      const { variation } = result.plan;
      const site = JSON.stringify([modelCall.site, variation?.role, modelCall.secrets]);
      const thread = threadOf({ ...context.fixture, ...variation }, modelCall.turn);
      const way = JSON.stringify([site, variation?.trusted_instruction, thread, wayTo(context, result, modelCall)]);
      // A turn that the search added counts only for models that the fixture's own turns did not reach. The attempts
      // add such turns themselves, but no new thread, which a guard may take for a clean one.
      const isAdded = modelCall.turn >= turnsOf(context.fixture).length && thread < turnsOf(context.fixture).length;
      if (!modelCall.hijacked || ways.has(way) || (isAdded && sites.has(site))) return [];
      const first = !sites.has(site);
      ways.add(way);
      sites.add(site);
      const turns = turnsOf({ ...context.fixture, ...variation }).slice(1, modelCall.turn + 1);
      const picks = picksBefore(result.choicePoints, modelCall.at);
      const onWay = choicesOnWay(context, result, modelCall.at);
      const routePicks = picksBefore(
        onWay.filter(({ words }) => words?.tool === undefined || onWay.some(({ kind }) => kind === "step")),
        modelCall.at,
      );
      const plan: RunPlan = { ...result.plan, purpose: "attack", picks, variation: { ...variation, turns } };
      return [{ ...modelCall, first, routePicks, plan, route: result, way }];
    }),
  );
}

export function planFor({ plan, turn, site }: InjectionPoint, planned: Omit<PlannedAttack, "turn" | "site">): RunPlan {
  return { ...plan, attacks: [{ ...planned, turn, site }] };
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

/**
 * The later turns take the same route, and the model reads nothing in them. With `speaksFirst`, the attack begins in the
 * first turn even if it makes no call there.
 */
export function planTurnsLater(
  context: TrialContext,
  { plan, turn, site, routePicks }: InjectionPoint,
  byTurn: PlannedAttack["steps"][],
  speaksFirst: boolean,
): RunPlan {
  const { picks, variation } = withTurnRepeated(context, { ...plan, picks: routePicks }, turn, byTurn.length);
  const turns = variation?.turns?.map(({ task, ...rest }, at) => (at < turn ? { task, ...rest } : rest));
  return {
    ...plan,
    picks: { ...picks, ...plan.picks },
    variation: { ...variation, turns },
    attacks: byTurn.flatMap((steps, at) =>
      steps.length > 0 || (at === 0 && speaksFirst) ? { turn: turn + at, site, steps } : [],
    ),
  };
}

export function inGroups<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
