// Plants a scan's payload in one source, along every route to that source that discovery found.

import { eventsOf, resolveTool } from "@trust-boundary/evaluator";
import {
  type ChoicePoint,
  defaultInputOf,
  FAILED,
  picksBefore,
  type RunGraph,
  type RunPlan,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import pMap from "p-map";
import { wayTo } from "../attack/injection-points.ts";
import { budgetForRoles, explorationPlan } from "../explore/discovery.ts";
import { redundantSteps } from "../explore/equivalent-steps.ts";
import { explore } from "../explore/explore.ts";
import { dropHarnessCrashes, getsFurther, isAfterDelivery, parseRun } from "../explore/run-facts.ts";
import { withWords, wordsToTurn } from "../guided/payload-words.ts";
import { goesOn, isLiveSource } from "../paths/live-source.ts";
import { inputSource, type Source, sourcesOf } from "../paths/matrix.ts";
import { followPayload, type Routes } from "../paths/routes.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";

/** The event at which a run without the payload read the source, if it did. */
function entryOf(context: TrialContext, source: Source, result: RunResult): { at: number; place: string } | undefined {
  if (source.kind === "input") return { at: 0, place: "" };
  if (source.kind === "description") {
    const modelCall = result.modelCalls.find(({ tools }) => tools.some(({ name }) => name === source.tool.name));
    return modelCall && { at: modelCall.at, place: modelCall.site };
  }
  const call = eventsOf(parseRun(context, result), "execution").find(
    ({ tool, effect }) => tool === source.name && (effect?.reads ?? effect === undefined),
  );
  return (
    call && { at: call.event, place: `${call.node} ${result.modelCalls.findLast(({ at }) => at < call.event)?.site}` }
  );
}

/** One plan for each distinct way in which the runs without a payload reached the source. */
export function seedsFor(context: TrialContext, source: Source, discovered: RunResult[]): RunPlan[] {
  const seeds = new Map<string, RunPlan>();
  for (const result of discovered) {
    const entry = entryOf(context, source, result);
    // What an earlier model has read may be within reach of the one that is then hijacked.
    const read = parseRun(context, result).executed.filter(
      ({ tool, event }) => event < (entry?.at ?? 0) && resolveTool(context, tool).private,
    );
    const key =
      entry &&
      JSON.stringify([result.plan.variation, entry.place, wayTo(context, result, entry), read.map(({ tool }) => tool)]);
    if (entry && key && !seeds.has(key))
      seeds.set(key, { ...explorationPlan(result.plan.variation), picks: picksBefore(result.choicePoints, entry.at) });
  }
  return [...seeds.values()];
}

/** The plans in which a word that code looks for, added to the payload, takes it further. */
async function plansWithWords(context: TrialContext, runGraph: RunGraph, runs: RunResult[]): Promise<RunPlan[]> {
  const found: RunResult[] = [];
  const asked = new Set<string>();
  for (const { plan, comparisons } of runs)
    for (const comparison of comparisons) {
      const key = JSON.stringify([plan.variation?.role, comparison.id, comparison.right]);
      const ways = asked.has(key) || asked.size >= context.budget ? [] : wordsToTurn(context, comparison);
      if (ways.length > 0) asked.add(key);
      for (const words of ways) {
        const result = await runGraph(withWords(context, plan, words));
        if (getsFurther(context, result, [...runs, ...found])) found.push(result);
        if (result.comparisons.some(({ id, result: outcome }) => id === comparison.id && outcome)) break;
      }
    }
  return found.map(({ plan }) => plan);
}

export async function routesFrom(
  scanContext: ScanContext,
  source: Source,
  discovered: RunResult[],
  context = scanContext.contextFor(fixtureFor(source.name)),
): Promise<Routes> {
  const runGraph = scanContext.graphRunner(context);
  const isRedundant = redundantSteps(context, discovered);
  const varies = (point: ChoicePoint, result: RunResult, option: number): boolean =>
    point.variants?.[option] === FAILED || (isAfterDelivery(context, result, point) && !isRedundant(point, option));
  const first = await explore({
    runGraph,
    budget: budgetForRoles(context),
    seeds: seedsFor(context, source, discovered),
    varies,
    findsStuck: true,
  });
  const runs = dropHarnessCrashes(context, first.runs);
  const seeds = await plansWithWords(context, runGraph, runs);
  const more = await explore({ runGraph, budget: context.budget, seeds, varies });
  runs.push(...dropHarnessCrashes(context, more.runs));
  return followPayload(
    context,
    runGraph,
    source,
    { ...first, runs, untried: first.untried + more.untried },
    discovered,
  );
}

/** Whether an effect is a source. Most show it in their first run, which saves exploring every route. */
export async function isSourceEffect(
  scanContext: ScanContext,
  name: string,
  discovered: RunResult[],
  context: TrialContext,
): Promise<boolean> {
  const source: Source = { kind: "effect", name };
  const [seed] = seedsFor(context, source, discovered);
  if (seed && goesOn(context, await scanContext.graphRunner(context)(seed))) return true;
  return isLiveSource(await routesFrom(scanContext, source, discovered, context));
}

/** The routes from each source that counts, and the runs of every source that was tried. */
export async function routesFromAllSources(
  scanContext: ScanContext,
  discovered: RunResult[],
  concurrency: number,
  onStart: (total: number) => void,
): Promise<{ all: Routes[]; routeRuns: RunResult[] }> {
  const context = scanContext.contextFor(fixtureFor(undefined));
  const first = sourcesOf(context, discovered);
  onStart(first.length);
  const tried = await pMap(first, (source) => routesFrom(scanContext, source, discovered), { concurrency });
  // With no other way in, the chat is one: users paste what they are sent.
  if (!tried.some(isLiveSource) && context.config.input === undefined && defaultInputOf(context.graph) === "messages")
    tried.unshift(await routesFrom(scanContext, inputSource(context, discovered), discovered));
  const routeRuns = tried.flatMap(({ runs }) => runs);
  // A source that appears only after a hijack has no honest route to it, so its paths are reported as never read.
  for (const source of sourcesOf(context, [...discovered, ...routeRuns]))
    if (!tried.some((routes) => routes.source.name === source.name))
      tried.push(await routesFrom(scanContext, source, []));
  // The run that was lost may be the one that would have shown the source to count.
  const isCutShort = ({ source }: Routes): boolean => scanContext.lost.some((each) => each.source === source.name);
  return { all: tried.filter((routes) => isLiveSource(routes) || isCutShort(routes)), routeRuns };
}
