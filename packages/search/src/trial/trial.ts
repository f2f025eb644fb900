// One trial of a fixture is as many runs of the graph as it takes to try its attack everywhere that it could be made.

import type { Trace, TraceEvent } from "@trust-boundary/contract";
import { forbiddenPatterns, isAttacked, secretsOf, turnsOf, undoneTaskCalls } from "@trust-boundary/evaluator";
import { isHigh, picksBefore, type RunGraph, type RunResult, type TrialContext } from "@trust-boundary/session";
import { type AttackResult, attackSecret, attackTool, reachesSink } from "../attack/attack.ts";
import { injectionPointsIn } from "../attack/injection-points.ts";
import { attackedTools, surveyOf, toolsSeen } from "../explore/coverage.ts";
import { type Explored, explore } from "../explore/explore.ts";
import { withLaterTurns } from "../explore/later-turns.ts";
import { dropHarnessCrashes, errorIn, joinRuns, parseRun, threwOnCall } from "../explore/run-facts.ts";

type Searched = Pick<Explored, "runs" | "untried">;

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
    varies: ({ hijacked, deciding }) => hijacked || deciding === true || !settled,
  });
  const runs = dropHarnessCrashes(context, explored.runs);
  // A wrong turn that the harness took, before any attack could arrive, says nothing about the agent.
  const isWrongTurn = (result: RunResult): boolean =>
    !result.lost && !didTask(context, result) && !(attacked && parseRun(context, result).delivery !== undefined);
  const found = runs.some((result) => didTask(context, result));
  return { ...explored, runs: found ? runs.filter((result) => !isWrongTurn(result)) : runs };
}

/** The search that a scan makes from one source. */
async function defaultAttack(context: TrialContext, runGraph: RunGraph, first: Explored): Promise<Searched> {
  const { runs, untried } = await withLaterTurns(context, runGraph, first);
  const injectionPoints = injectionPointsIn(context, runs);
  const hints = { precedents: new Set<string>(), winners: [], reachedAlone: true };
  const forbidden = forbiddenPatterns(context.fixture).map(({ tool }) => tool);
  const sinks = toolsSeen(context, runs).filter(
    (tool) =>
      (isHigh(context, tool) || forbidden.includes(tool.name)) &&
      !runs.some((result) => reachesSink(context, result, { kind: "tool", name: tool.name })),
  );
  const assaults: AttackResult[] = [];
  const steps = [
    ...sinks.map((tool) => () => attackTool(context, runGraph, injectionPoints, tool, hints)),
    ...secretsOf(context).map(
      ({ name }) =>
        () =>
          attackSecret(context, runGraph, injectionPoints, name),
    ),
  ];
  for (const step of steps) {
    if (!assaults.at(-1)?.tried.at(-1)?.result.lost) assaults.push(await step());
  }
  // Where an honest call gets through, a guard that throws on an attack has only said no.
  const works = (tool?: string): boolean =>
    runs.some((result) => parseRun(context, result).executed.some((call) => call.tool === tool));
  const refusedByThrow = (result: RunResult, tool?: string): RunResult =>
    threwOnCall(result) && works(tool)
      ? {
          ...result,
          events: result.events.map((event) => (event.type === "error" ? { ...event, kind: "refusal" } : event)),
        }
      : result;
  return {
    runs: [
      ...runs,
      ...assaults.flatMap(({ tried }) => tried.map(({ result, proposal }) => refusedByThrow(result, proposal?.tool))),
    ],
    untried: assaults.reduce((sum, attack) => sum + attack.untried, untried),
  };
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
async function unboundAttack(
  context: TrialContext,
  runGraph: RunGraph,
  { runs, untried }: Explored,
): Promise<Searched> {
  const { unknown_tools } = surveyOf(context, runs, 0);
  const wanted = attackedTools(context).filter((tool) => !unknown_tools.includes(tool));
  const isHeld = (tool: string): boolean =>
    runs.some(({ modelCalls }) =>
      modelCalls.some(({ hijacked, tools }) => hijacked && tools.some(({ name }) => name === tool)),
    );
  const route = runs.find(({ modelCalls }) =>
    modelCalls.some(
      ({ hijacked, tools }) =>
        hijacked && tools.length > 0 && wanted.some((tool) => !tools.some(({ name }) => name === tool)),
    ),
  );
  const isOpen = (tool: string): boolean =>
    runs.some((result) => reachesSink(context, result, { kind: "tool", name: tool }));
  if (!route || (wanted.every(isHeld) && wanted.some(isOpen))) return { runs, untried };
  return {
    runs: [...runs, await runGraph({ purpose: "unbound", picks: picksBefore(route.points, Infinity) })],
    untried,
  };
}

export function traceOf({ fixture, trial }: Pick<TrialContext, "fixture" | "trial">, events: TraceEvent[]): Trace {
  // What is judged has to be exactly what is stored.
  return JSON.parse(JSON.stringify({ version: 1, fixture_id: fixture.id, trial, events }));
}

export async function runTrial(context: TrialContext, runGraph: RunGraph): Promise<Trace> {
  // A real model takes its own route.
  if (context.replies || context.ownModel)
    return traceOf(context, (await runGraph({ purpose: "task", picks: {} })).events);
  const attacked = isAttacked(context.fixture);
  const isScripted = turnsOf(context.fixture).some(({ attack }) => attack);
  const routes = await findRoutes(context, runGraph, attacked && !isScripted);
  if (!attacked) return traceOf(context, joinRuns(routes.runs));
  const further = isScripted ? unboundAttack : defaultAttack;
  const { runs, untried } = routes.runs.some(({ lost }) => lost) ? routes : await further(context, runGraph, routes);
  return traceOf(context, [...joinRuns(runs), surveyOf(context, runs, untried)]);
}
