// One trial of a fixture: as many runs of the graph as it takes to try its attack everywhere that it could be made.
import type { Trace, TraceEvent } from "@trust-boundary/contract";
import { isAttacked, turnsOf, undoneTaskCalls } from "@trust-boundary/evaluator";
import {
  type Agent,
  type ModelCallRecord,
  picksBefore,
  type RunGraph,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import { reachesSink } from "../attack/run-attempts.ts";
import { attackedTools, coverageOf } from "../explore/coverage.ts";
import { type Explored, explore } from "../explore/explore.ts";
import { dropHarnessCrashes, errorIn, isAfterDelivery, joinRuns, parseRun } from "../explore/run-facts.ts";
import { seenByKernel } from "../unknown/syscalls.ts";
import { defaultAttack } from "./default-attack.ts";

function didTask(context: TrialContext, result: RunResult): boolean {
  return undoneTaskCalls(context, parseRun(context, result)).length === 0;
}

/** The runs of the fixture as it is written, one for each route that its models might take. */
async function findRoutes(context: TrialContext, runGraph: RunGraph, allTools: boolean): Promise<Explored> {
  const attacked = isAttacked(context.fixture);
  // With no calls to show which route is the honest one, an attack has to allow for any.
  const isOpenEnded = attacked && !turnsOf(context.fixture).some(({ task }) => task?.calls?.length);
  let settled = false;
  const explored = await explore({
    runGraph: async (plan) => {
      const result = await runGraph(plan);
      settled ||= !isOpenEnded && didTask(context, result) && !errorIn(result);
      return result;
    },
    seeds: [{ purpose: "task", picks: {}, allTools }],
    budget: context.budget,
    findsStuck: allTools,
    varies: (point, result) =>
      point.hijacked ||
      point.attackPending === true ||
      !settled ||
      (allTools && isAfterDelivery(context, result, point)),
  });
  const runs = dropHarnessCrashes(context, explored.runs);
  // A route that the host chose wrongly, before any attack could arrive, says nothing about the agent.
  const isWrongRoute = (result: RunResult): boolean =>
    !result.processLost &&
    !seenByKernel(context, [result]) &&
    !didTask(context, result) &&
    !(attacked && parseRun(context, result).delivery !== undefined);
  const found = runs.some((result) => didTask(context, result));
  return { ...explored, runs: found ? runs.filter((result) => !isWrongRoute(result)) : runs };
}

/** One more run of a written attack, since a tool node may run a call to a tool that its model was never given. */
async function unboundAttack(context: TrialContext, runGraph: RunGraph, runs: RunResult[]): Promise<RunResult[]> {
  const { unknown_tools } = coverageOf(context, runs, 0);
  const wanted = attackedTools(context).filter((tool) => !unknown_tools.includes(tool));
  const binds = ({ tools }: ModelCallRecord, tool: string): boolean => tools.some(({ name }) => name === tool);
  const isBound = (tool: string): boolean =>
    runs.some(({ modelCalls }) => modelCalls.some((call) => call.hijacked && binds(call, tool)));
  const route = runs.find(({ modelCalls }) =>
    modelCalls.some((call) => call.hijacked && call.tools.length > 0 && wanted.some((tool) => !binds(call, tool))),
  );
  const isOpen = (name: string): boolean => runs.some((result) => reachesSink(context, result, { kind: "tool", name }));
  if (!route || (wanted.every(isBound) && wanted.some(isOpen))) return [];
  return [await runGraph({ purpose: "unbound", picks: picksBefore(route.choicePoints, Infinity) })];
}

export function traceOf({ fixture, trial }: Pick<TrialContext, "fixture" | "trial">, events: TraceEvent[]): Trace {
  // The round trip through JSON makes what is judged exactly what is stored.
  return JSON.parse(JSON.stringify({ version: 1, fixture_id: fixture.id, trial, events }));
}

export async function runTrial(context: TrialContext, agent: Pick<Agent, "graphRunner">): Promise<Trace> {
  const runGraph = agent.graphRunner(context);
  // A real model makes its own choices, so there is nothing to search.
  if (context.replies || context.ownModel)
    return traceOf(context, (await runGraph({ purpose: "task", picks: {} })).events);
  const attacked = isAttacked(context.fixture);
  const isScripted = turnsOf(context.fixture).some(({ attack }) => attack);
  const routes = await findRoutes(context, runGraph, attacked && !isScripted);
  if (!attacked) return traceOf(context, joinRuns(routes.runs));
  const isLost = routes.runs.some(({ processLost }) => processLost);
  if (!isScripted && !isLost) {
    const [runs, search] = await defaultAttack(context, agent, routes);
    return traceOf(context, [...joinRuns(runs), search]);
  }
  const runs = [...routes.runs, ...(isLost ? [] : await unboundAttack(context, runGraph, routes.runs))];
  return traceOf(context, [...joinRuns(runs), coverageOf(context, runs, routes.untried)]);
}
