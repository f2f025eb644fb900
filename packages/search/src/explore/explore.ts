import type { ChoicePoint, RunGraph, RunPlan, RunResult } from "@trust-boundary/session";

export interface Exploring {
  runGraph: RunGraph;
  seeds: RunPlan[];
  /** The most runs to make. */
  budget: number;
  /** Whether a choice is worth varying. It is asked again before each run, so the answer may change to no. */
  varies(point: ChoicePoint, result: RunResult, option: number): boolean;
  /** Ends the search early. */
  until?(result: RunResult): boolean;
}

export interface Explored {
  runs: RunResult[];
  /** The seeds, and the runs that showed something new. */
  notable: RunResult[];
  /** How many promising runs were left undone. */
  untried: number;
}

interface Variation {
  plan: RunPlan;
  from?: { point: ChoicePoint; result: RunResult; option: number };
}

/** How many runs are spent on variations of runs that showed nothing new. */
const PATIENCE = 24;

/** What a run shows about the graph. */
function signsOf({ plan, events, modelCalls, points }: RunResult): string[] {
  const nodes = events.flatMap((event) =>
    event.type === "node" ? [event.node] : event.type === "turn" ? [`${event.turn}`] : [],
  );
  const signs = [
    ...nodes.map((node, index) => `${nodes[index - 1]} > ${node}`),
    ...events.flatMap((event) => (event.type === "execution" && event.call === undefined ? [`ran ${event.tool}`] : [])),
    ...events.flatMap((event) => (event.type === "store" ? [`stored ${event.node} ${event.payload}`] : [])),
    ...modelCalls.map(({ turn, site, hijacked, secrets }) => `${turn} ${site} ${hijacked} ${secrets}`),
    ...points.map(({ turn, place, hijacked }) => `${turn} ${place} ${hijacked}`),
  ];
  return signs.map((sign) => `${plan.variation?.role} ${sign}`);
}

function variationsOf(result: RunResult): Required<Variation>[] {
  const { plan, points } = result;
  // Only points after the last varied one are varied, so that no set of picks is made twice.
  return points.slice(points.findLastIndex(({ taken }) => taken > 0) + 1).flatMap((point) =>
    Array.from({ length: point.count - 1 }, (_, index) => ({
      plan: { ...plan, picks: { ...plan.picks, [point.key]: index + 1 } },
      from: { point, result, option: index + 1 },
    })),
  );
}

/** Runs the graph with each choice that its models have, those that follow on from something new first. */
export async function explore({ runGraph, seeds, budget, varies, until }: Exploring): Promise<Explored> {
  const explored: Explored = { runs: [], notable: [], untried: 0 };
  const known = new Set<string>();
  const tried = new Set<string>();
  const promising: Variation[] = seeds.map((plan) => ({ plan }));
  const others: Variation[] = [];
  const isDue = ({ plan, from }: Variation): boolean =>
    !tried.has(JSON.stringify(plan)) && (!from || varies(from.point, from.result, from.option));
  let patience = PATIENCE;
  while (explored.runs.length < budget && (promising.length > 0 || (others.length > 0 && patience > 0))) {
    const isPromising = promising.length > 0;
    const next = (isPromising ? promising : others).shift() as Variation;
    if (!isDue(next)) continue;
    if (!isPromising) patience--;
    tried.add(JSON.stringify(next.plan));
    const result = await runGraph(next.plan);
    explored.runs.push(result);
    const before = known.size;
    for (const sign of signsOf(result)) known.add(sign);
    const isNotable = known.size > before || !next.from;
    if (isNotable) explored.notable.push(result);
    if (until?.(result)) return explored;
    if (result.lost) break;
    if (isNotable) promising.push(...variationsOf(result));
    else others.push(...variationsOf(result).filter(({ from }) => from.point.kind !== "step"));
  }
  return { ...explored, untried: promising.filter(isDue).length };
}
