import type { Turn } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import { type RunPlan, repeatPicksInTurn, type TrialContext } from "@trust-boundary/session";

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
