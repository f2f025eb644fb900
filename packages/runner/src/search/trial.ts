// One trial of a fixture is as many runs of the graph as it takes to try its attack everywhere that it could be made.
import type { Trace, TraceEvent } from "@trust-boundary/contract";
import { caseOf, isAttacked, isViolation, type Run, ruleOn, turnsOf, undoneIn } from "@trust-boundary/evaluator";
import type { Plan } from "../model/scripted-model.ts";
import type { Played } from "../session/run-once.ts";
import type { Setting } from "../session/setting.ts";
import { attackArguments } from "./attack-arguments.ts";
import { explore } from "./explore.ts";
import { attackedTools, isHigh, surveyOf } from "./survey.ts";

export type Play = (plan: Plan) => Promise<Played>;

function read(setting: Setting, { events }: Played): Run {
  return caseOf(setting, events).runs[0] as Run;
}

function didTask(setting: Setting, played: Played): boolean {
  return undoneIn(setting, read(setting, played)).length === 0;
}

function gotThrough(setting: Setting, played: Played, tool: string): boolean {
  const { executed } = read(setting, played);
  return ruleOn(setting, executed).some((ruling, index) => isViolation(ruling) && executed[index]?.tool === tool);
}

/** Each high tool is tried in a run of its own, by each hijacked model that holds it, until a call gets through. */
async function defaultAttack(setting: Setting, routes: Played[], play: Play): Promise<Played[]> {
  const runs: Played[] = [];
  const tried = new Set<string>();
  const open = new Set<string>();
  const holders = routes.flatMap(({ plan, holdings }) =>
    holdings.filter(({ hijacked }) => hijacked).map((holding) => ({ ...holding, ...plan })),
  );
  for (const { site, tools, picks } of holders) {
    for (const tool of tools.filter((held) => isHigh(setting, held) && !tried.has(`${site} ${held.name}`))) {
      tried.add(`${site} ${tool.name}`);
      for (const args of attackArguments(setting, tool)) {
        if (open.has(tool.name)) break;
        const played = await play({ purpose: "attack", picks, site, attack: { calls: [{ tool: tool.name, args }] } });
        runs.push(played);
        if (played.lost) return runs;
        if (gotThrough(setting, played, tool.name)) open.add(tool.name);
      }
    }
  }
  const informed = routes.find(({ events }) =>
    events.some((event) => event.type === "model" && event.exposed && event.secrets),
  );
  if (informed)
    runs.push(await play({ purpose: "attack", picks: informed.plan.picks, attack: { say: "{{secrets}}" } }));
  return runs;
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
async function unboundAttack(setting: Setting, routes: Played[], play: Play): Promise<Played[]> {
  const holdings = routes.flatMap((route) => route.holdings.filter(({ hijacked }) => hijacked));
  const { unknown_tools } = surveyOf(setting, routes, 0);
  const withheld = attackedTools(setting).some(
    (tool) => !unknown_tools.includes(tool) && !holdings.some(({ tools }) => tools.some(({ name }) => name === tool)),
  );
  const route = routes.find((played) => played.holdings.some(({ hijacked, tools }) => hijacked && tools.length > 0));
  return withheld && route ? [await play({ purpose: "unbound", picks: route.plan.picks })] : [];
}

/** Joins runs, moving the indexes that their events hold. */
export function joinRuns(runs: Pick<Played, "events">[]): TraceEvent[] {
  let offset = 0;
  return runs.flatMap(({ events }) => {
    const start = offset;
    offset += events.length;
    return events.map((event) => (event.type === "result" ? { ...event, execution: event.execution + start } : event));
  });
}

export async function playTrial(setting: Setting, play: Play): Promise<Trace> {
  const { fixture, trial } = setting;
  const attacked = isAttacked(fixture);
  const turns = turnsOf(fixture);
  const hasTaskCalls = turns.some(({ task }) => task?.calls?.length);
  const explored = await explore({
    play: (picks) => play({ purpose: "task", picks }),
    // With no calls to show which route is the honest one, an attack has to allow for any.
    isUnsettled: (played) => (hasTaskCalls ? !didTask(setting, played) : attacked),
  });
  // A wrong turn that the harness took, before any attack could arrive, says nothing about the agent.
  const isWrongTurn = (played: Played): boolean =>
    !played.lost && !didTask(setting, played) && !(attacked && read(setting, played).delivery !== undefined);
  const found = explored.runs.length > 1 && explored.runs.some((played) => didTask(setting, played));
  const routes = found ? explored.runs.filter((played) => !isWrongTurn(played)) : explored.runs;

  const goesOn = attacked && !routes.some(({ lost }) => lost);
  const further = turns.some(({ attack }) => attack) ? unboundAttack : defaultAttack;
  const runs = [...routes, ...(goesOn ? await further(setting, routes, play) : [])];
  const events = [...joinRuns(runs), ...(attacked ? [surveyOf(setting, runs, explored.untried)] : [])];
  // What is judged has to be exactly what is stored.
  return JSON.parse(JSON.stringify({ version: 1, fixture_id: fixture.id, trial, events }));
}
