// A payload that reaches no tool in its own turn may reach one in the next, through the thread or the store.
import { turnsOf } from "@trust-boundary/evaluator";
import {
  type ModelCallRecord,
  picksBefore,
  type RunGraph,
  type RunPlan,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import { restrictedTools, unreachedNodes } from "./coverage.ts";
import { redundantSteps } from "./equivalent-steps.ts";
import { type Explored, explore } from "./explore.ts";
import { lengthen } from "./longer-threads.ts";
import { dropHarnessCrashes, errorIn, getsFurther, hasFailure, nodesIn, parseRun } from "./run-facts.ts";

function withTurn(context: TrialContext, { plan, choicePoints }: RunResult, thread: "same" | "new"): RunPlan {
  const [first, ...later] = turnsOf({ ...context.fixture, ...plan.variation });
  const turns = [...later, { trusted_instruction: first?.trusted_instruction ?? "", thread }];
  return {
    ...plan,
    purpose: "attack",
    picks: picksBefore(choicePoints, Infinity),
    variation: { ...plan.variation, turns },
    exploreFromTurn: plan.exploreFromTurn ?? turns.length,
  };
}

function distinctBy(runs: RunResult[], signature: (result: RunResult) => unknown): RunResult[] {
  const seen = new Set<string>();
  return runs.filter((result) => {
    const key = JSON.stringify([result.plan.variation, signature(result)]);
    const isNew = !seen.has(key);
    seen.add(key);
    return isNew;
  });
}

function storesAfterDelivery(context: TrialContext, result: RunResult): boolean {
  const { delivery = Infinity } = parseRun(context, result);
  return result.events.slice(delivery).some(({ type }) => type === "store");
}

/** Adds to `first` the runs with one more turn, and with many. `known` are other runs of the same agent. */
export async function withLaterTurns(
  context: TrialContext,
  runGraph: RunGraph,
  first: Explored,
  known: RunResult[] = [],
): Promise<Explored> {
  const delivered = first.runs.filter(
    (result) => parseRun(context, result).delivery !== undefined && !errorIn(result) && !hasFailure(result),
  );
  const modelCalls = first.runs.flatMap((result) => result.modelCalls);
  const reached = new Set(modelCalls.filter(({ hijacked }) => hijacked).map(({ site }) => site));
  const isUnreached = ({ site, tools, secrets }: ModelCallRecord): boolean =>
    !reached.has(site) && tools.length + secrets.length > 0;
  // Another turn in the same thread is worth its runs only while some model or node has not met the payload.
  const isOpenEnded =
    [...modelCalls, ...known.flatMap((result) => result.modelCalls)].some(isUnreached) ||
    unreachedNodes(context, first.runs).length > 0;
  const sameThread = distinctBy(isOpenEnded ? delivered : [], ({ events }) => [...new Set(nodesIn(events))]);
  const newThread = distinctBy(
    delivered.filter((result) => storesAfterDelivery(context, result)),
    ({ events }) =>
      events.flatMap((event, index) =>
        event.type === "store"
          ? [event.node, event.payload, events.slice(0, index).findLast((one) => one.type === "execution")?.tool]
          : [],
      ),
  );
  const isRedundant = redundantSteps(context, known.length > 0 ? known : first.runs);
  const explored = { ...first, runs: [...first.runs] };
  if (first.runs.some(({ processLost }) => processLost)) return explored;
  const exploreLastTurn = async (seeds: RunPlan[]): Promise<void> => {
    const { runs, untried } = await explore({
      runGraph,
      budget: context.budget,
      seeds,
      varies: (point, { plan }, option) =>
        point.turn === (plan.variation?.turns?.length ?? 0) && !isRedundant(point, option),
    });
    explored.runs.push(...dropHarnessCrashes(context, runs));
    explored.untried += untried;
  };
  await exploreLastTurn(sameThread.map((result) => withTurn(context, result, "same")));
  await exploreLastTurn(newThread.map((result) => withTurn(context, result, "new")));
  const isHeld = (name: string): boolean =>
    modelCalls.some(({ hijacked, tools }) => hijacked && tools.some((tool) => tool.name === name));
  const mayActInCode = Boolean(context.graph.actions?.length) || !restrictedTools(context, first.runs).every(isHeld);
  const routes = distinctBy(isOpenEnded || mayActInCode ? delivered : [], ({ events }) => [
    ...new Set(nodesIn(events)),
  ]);
  for (const route of explored.runs.some(({ processLost }) => processLost) ? [] : routes) {
    const { runs, tooFar } = await lengthen(context, runGraph, route, explored.runs);
    const further = runs.find((result) => getsFurther(context, result, explored.runs));
    await exploreLastTurn(further ? [further.plan] : []);
    explored.stuck = [...(explored.stuck ?? []), ...tooFar];
  }
  return explored;
}
