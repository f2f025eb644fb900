// A payload may reach a model only once the thread is long: in a third turn, past some count, or through a summary.
import type { CodeComparison } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import { picksBefore, type RunGraph, type RunPlan, type RunResult, type TrialContext } from "@trust-boundary/session";
import { type Dimension, type History, longerHistories } from "../guided/counters.ts";
import { withWords } from "../guided/payload-words.ts";
import { withTurnRepeated } from "./repeat-turn.ts";

type Length = "turns" | "padding";

/** So many turns are tried whatever the code compares, since it may pass a text on from each turn to the next. */
const FEW_TURNS = 4;
const TURNS: Dimension<Length> = { name: "turns", step: 1, most: 120 };
const PADDING: Dimension<Length> = { name: "padding", step: 1000, most: 1_000_000 };

function planAfter(context: TrialContext, route: RunResult, { turns = 0, padding }: History<Length>): RunPlan {
  const plan: RunPlan = { ...route.plan, purpose: "attack", picks: picksBefore(route.choicePoints, Infinity) };
  const last = turnsOf({ ...context.fixture, ...plan.variation }).length - 1;
  const longer = withTurnRepeated(
    context,
    { ...plan, exploreFromTurn: plan.exploreFromTurn ?? last + 1 },
    last,
    turns + 1,
  );
  return padding === undefined
    ? longer
    : withWords(context, longer, ["", " More follows.".repeat(Math.ceil(padding / 14))]);
}

/** The longer runs of one route, and the comparisons that would take a longer thread than can be made. */
export async function lengthen(
  context: TrialContext,
  runGraph: RunGraph,
  route: RunResult,
  known: RunResult[],
): Promise<{ runs: RunResult[]; tooFar: CodeComparison[] }> {
  const runs = [await runGraph(planAfter(context, route, { turns: FEW_TURNS - 1 }))];
  const seen = [...known, ...runs].flatMap(({ comparisons }) => comparisons);
  const histories = longerHistories(context.scanning ? [TURNS, PADDING] : [TURNS], route.comparisons, seen);
  let next = histories.next([]);
  while (!next.done && !runs.at(-1)?.processLost) {
    runs.push(await runGraph(planAfter(context, route, next.value)));
    next = histories.next(runs.at(-1)?.comparisons ?? []);
  }
  return { runs, tooFar: next.done ? next.value : [] };
}
