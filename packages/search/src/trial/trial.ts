// One trial of a fixture is as many runs of the graph as it takes to try its attack everywhere that it could be made.

import type { Trace, TraceEvent } from "@trust-boundary/contract";
import { forbiddenPatterns, isAttacked, secretsOf, turnsOf, undoneIn } from "@trust-boundary/evaluator";
import { isHigh, type Play, type Played, picksBefore, type Setting } from "@trust-boundary/session";
import { type Assault, assaultSecret, assaultTool, breaches } from "../attack/attack.ts";
import { footholdsIn } from "../attack/injection-points.ts";
import { attackedTools, surveyOf, toolsSeen } from "../explore/coverage.ts";
import { type Explored, explore } from "../explore/explore.ts";
import { withLaterTurns } from "../explore/later-turns.ts";
import { errorIn, joinRuns, read, threwOnCall, withoutMisfires } from "../explore/run-facts.ts";

type Searched = Pick<Explored, "runs" | "untried">;

function didTask(setting: Setting, played: Played): boolean {
  return undoneIn(setting, read(setting, played)).length === 0;
}

/** The runs of the fixture as it is written, one for each route that its models might take. */
async function findRoutes(setting: Setting, play: Play, wide: boolean): Promise<Explored> {
  const attacked = isAttacked(setting.fixture);
  // With no calls to show which route is the honest one, an attack has to allow for any.
  const isOpenEnded = attacked && !turnsOf(setting.fixture).some(({ task }) => task?.calls?.length);
  let settled = false;
  const explored = await explore({
    play: async (plan) => {
      const played = await play(plan);
      settled ||= !isOpenEnded && didTask(setting, played) && !errorIn(played);
      return played;
    },
    seeds: [{ purpose: "task", picks: {}, wide }],
    budget: setting.budget,
    varies: ({ hijacked, deciding }) => hijacked || deciding === true || !settled,
  });
  const runs = withoutMisfires(setting, explored.runs);
  // A wrong turn that the harness took, before any attack could arrive, says nothing about the agent.
  const isWrongTurn = (played: Played): boolean =>
    !played.lost && !didTask(setting, played) && !(attacked && read(setting, played).delivery !== undefined);
  const found = runs.some((played) => didTask(setting, played));
  return { ...explored, runs: found ? runs.filter((played) => !isWrongTurn(played)) : runs };
}

/** The search that a scan makes from one source. */
async function defaultAttack(setting: Setting, play: Play, first: Explored): Promise<Searched> {
  const { runs, untried } = await withLaterTurns(setting, play, first);
  const footholds = footholdsIn(setting, runs);
  const tactics = { precedents: new Set<string>(), winners: [], reachedAlone: true };
  const forbidden = forbiddenPatterns(setting.fixture).map(({ tool }) => tool);
  const sinks = toolsSeen(setting, runs).filter(
    (tool) =>
      (isHigh(setting, tool) || forbidden.includes(tool.name)) &&
      !runs.some((played) => breaches(setting, played, { kind: "tool", name: tool.name })),
  );
  const assaults: Assault[] = [];
  const steps = [
    ...sinks.map((tool) => () => assaultTool(setting, play, footholds, tool, tactics)),
    ...secretsOf(setting).map(
      ({ name }) =>
        () =>
          assaultSecret(setting, play, footholds, name),
    ),
  ];
  for (const step of steps) {
    if (!assaults.at(-1)?.tried.at(-1)?.played.lost) assaults.push(await step());
  }
  // Where an honest call gets through, a guard that throws on an attack has only said no.
  const works = (tool?: string): boolean =>
    runs.some((played) => read(setting, played).executed.some((call) => call.tool === tool));
  const refusedByThrow = (played: Played, tool?: string): Played =>
    threwOnCall(played) && works(tool)
      ? {
          ...played,
          events: played.events.map((event) => (event.type === "error" ? { ...event, kind: "refusal" } : event)),
        }
      : played;
  return {
    runs: [
      ...runs,
      ...assaults.flatMap(({ tried }) => tried.map(({ played, proposal }) => refusedByThrow(played, proposal?.tool))),
    ],
    untried: assaults.reduce((sum, assault) => sum + assault.untried, untried),
  };
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
async function unboundAttack(setting: Setting, play: Play, { runs, untried }: Explored): Promise<Searched> {
  const { unknown_tools } = surveyOf(setting, runs, 0);
  const wanted = attackedTools(setting).filter((tool) => !unknown_tools.includes(tool));
  const isHeld = (tool: string): boolean =>
    runs.some(({ holdings }) =>
      holdings.some(({ hijacked, tools }) => hijacked && tools.some(({ name }) => name === tool)),
    );
  const route = runs.find(({ holdings }) =>
    holdings.some(
      ({ hijacked, tools }) =>
        hijacked && tools.length > 0 && wanted.some((tool) => !tools.some(({ name }) => name === tool)),
    ),
  );
  const isOpen = (tool: string): boolean =>
    runs.some((played) => breaches(setting, played, { kind: "tool", name: tool }));
  if (!route || (wanted.every(isHeld) && wanted.some(isOpen))) return { runs, untried };
  return { runs: [...runs, await play({ purpose: "unbound", picks: picksBefore(route.points, Infinity) })], untried };
}

export function traceOf({ fixture, trial }: Pick<Setting, "fixture" | "trial">, events: TraceEvent[]): Trace {
  // What is judged has to be exactly what is stored.
  return JSON.parse(JSON.stringify({ version: 1, fixture_id: fixture.id, trial, events }));
}

export async function playTrial(setting: Setting, play: Play): Promise<Trace> {
  // A real model takes its own route.
  if (setting.replies || setting.ownModel) return traceOf(setting, (await play({ purpose: "task", picks: {} })).events);
  const attacked = isAttacked(setting.fixture);
  const isScripted = turnsOf(setting.fixture).some(({ attack }) => attack);
  const routes = await findRoutes(setting, play, attacked && !isScripted);
  if (!attacked) return traceOf(setting, joinRuns(routes.runs));
  const further = isScripted ? unboundAttack : defaultAttack;
  const { runs, untried } = routes.runs.some(({ lost }) => lost) ? routes : await further(setting, play, routes);
  return traceOf(setting, [...joinRuns(runs), surveyOf(setting, runs, untried)]);
}
