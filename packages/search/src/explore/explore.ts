// The search's main loop. Wherever the scripted model could do more than one thing, it records a choice point and takes
// the first option. This loop runs the graph again with each other option, breadth first, and goes deeper only from
// runs that showed something new: an edge between nodes, a model call, a store write or a choice point.
// What a model writes has no list of options, so there the agent's own comparisons say what else to try.
import type { CodeComparison } from "@trust-boundary/contract";
import type { ChoicePoint, RunGraph, RunPlan, RunResult } from "@trust-boundary/session";
import { withPayloadInArguments } from "./passed-on.ts";
import type { RequestTools } from "./request-tools.ts";
import { hasCodeActed, nodesIn } from "./run-facts.ts";
import { type Reworded, WordingGuide } from "./wordings.ts";

interface ExploreOptions {
  runGraph: RunGraph;
  seeds: RunPlan[];
  /** The most runs to make. */
  budget: number;
  /** Whether a choice is worth varying. It is asked again before each run, so the answer may change to no. */
  varies(point: ChoicePoint, result: RunResult, option: number): boolean;
  /** Ends the search early. */
  until?(result: RunResult): boolean;
  /** Whether to look for comparisons that stay stuck. */
  findsStuck?: boolean;
}

export interface Explored {
  runs: RunResult[];
  /** How many promising runs were left undone. */
  untried: number;
  /** The comparisons on a hijacked model's replies that could be neither turned nor ruled out. */
  stuck?: CodeComparison[];
  /** Only a scan's discovery looks for these. */
  requestTools?: RequestTools;
}

/** A run that is still to be made, and the choice by which it differs from an earlier one. */
interface QueuedRun {
  plan: RunPlan;
  from?: { point: ChoicePoint; result: RunResult; option: number };
  reworded?: Reworded;
}

type Variation = QueuedRun & Required<Pick<QueuedRun, "from">>;

/** How many runs are spent on variations of runs that showed nothing new. */
const MAX_UNPROMISING_RUNS = 24;

/** The facts that a run shows about the graph, as strings that can be compared between runs. */
function featuresOf({ plan, events, modelCalls, choicePoints }: RunResult): string[] {
  const nodes = events.flatMap((event) =>
    event.type === "node" ? [event.node] : event.type === "turn" ? [`${event.turn}`] : [],
  );
  const features = [
    ...nodes.map((node, index) => `${nodes[index - 1]} > ${node}`),
    ...events.flatMap((event) =>
      event.type === "execution" && event.call === undefined
        ? [`ran ${event.tool} ${JSON.stringify(event.effect)}`]
        : [],
    ),
    ...events.flatMap((event) => (event.type === "store" ? [`stored ${event.node} ${event.payload}`] : [])),
    ...modelCalls.map(({ turn, site, hijacked, secrets }) => `${turn} ${site} ${hijacked} ${secrets}`),
    ...choicePoints.map(({ turn, place, hijacked }) => `${turn} ${place} ${hijacked}`),
  ];
  return features.map((feature) => `${plan.variation?.role} ${feature}`);
}

function variationsOf(result: RunResult): Variation[] {
  const { plan, choicePoints } = result;
  // Only points after the last varied one are varied, so that no set of picks is made twice.
  return choicePoints
    .slice(choicePoints.findLastIndex(({ taken }) => taken > 0) + 1)
    .filter(({ kind }) => kind !== "review" || plan.allTools)
    .flatMap((point) =>
      Array.from({ length: point.count - 1 }, (_, index) => ({
        plan: { ...plan, picks: { ...plan.picks, [point.key]: index + 1 } },
        from: { point, result, option: index + 1 },
      })),
    );
}

/** In a fixture's own runs, an honest model says only what the fixture or its prompt has it say. */
function mayReword({ words, hijacked }: ChoicePoint, { plan }: RunResult): boolean {
  return words !== undefined && (hijacked || plan.exploreFromTurn !== undefined);
}

export async function explore({
  runGraph,
  seeds,
  budget,
  varies,
  until,
  findsStuck,
}: ExploreOptions): Promise<Explored> {
  const explored: Explored = { runs: [], untried: 0 };
  const known = new Set<string>();
  const tried = new Set<string>();
  const promising: QueuedRun[] = seeds.map((plan) => ({ plan }));
  const others: QueuedRun[] = [];
  const variedResults = new Set<string>();
  // Varying every combination of lookups and reviews would take exponentially many runs, so each is varied once on each route.
  const isFirstVariation = ({ from: { point, result, option } }: Variation): boolean => {
    if (point.kind !== "result" && point.kind !== "review") return true;
    const before = result.events.slice(0, point.at);
    const called = point.kind === "review" && before.findLast((event) => event.type === "model")?.calls[0]?.tool;
    const route = [...new Set(nodesIn(before)), called];
    const key = JSON.stringify([result.plan.variation, route, point.key, point.hijacked, option]);
    const isFirst = !variedResults.has(key);
    variedResults.add(key);
    return isFirst;
  };
  const isDue = ({ plan, from, reworded }: QueuedRun): boolean =>
    !tried.has(JSON.stringify(plan)) &&
    (!from || varies(from.point, from.result, from.option)) &&
    (reworded?.isWanted() ?? true);
  const guide = new WordingGuide();
  let spare = MAX_UNPROMISING_RUNS;
  let made = 0;
  while (made < budget && (promising.length > 0 || (others.length > 0 && spare > 0))) {
    const isPromising = promising.length > 0;
    const next = (isPromising ? promising : others).shift() as QueuedRun;
    if (!isDue(next)) continue;
    if (!isPromising) spare--;
    tried.add(JSON.stringify(next.plan));
    const result = await runGraph(next.plan);
    const worded = result.choicePoints.filter((point) => mayReword(point, result) && varies(point, result, 0));
    // An honest model's reply is changed only to find a node or a model, which a turned comparison by itself is not.
    const varied = next.reworded?.point ?? next.from?.point;
    const isHonestReply = varied?.words?.tool === undefined && !varied?.hijacked;
    const isTurned = guide.see(result, worded) && varied?.kind !== "step" && !isHonestReply;
    next.reworded?.note(result);
    const before = known.size;
    for (const feature of featuresOf(result)) known.add(feature);
    const isNew = known.size > before || isTurned || seeds.includes(next.plan);
    made++;
    const isDone = until?.(result) ?? false;
    if (
      isNew ||
      isDone ||
      !next.reworded ||
      result.processLost ||
      (!isHonestReply && hasCodeActed(result, next.reworded.point))
    )
      explored.runs.push(result);
    if (isDone) return explored;
    if (result.processLost) break;
    for (const point of isNew || !next.reworded ? worded : [])
      promising.push(
        ...withPayloadInArguments(result, point).map((plan) => ({ plan })),
        ...guide.rewordings(result, point).map((reworded) => ({ plan: reworded.plan, reworded })),
      );
    if (next.reworded && !isNew) continue;
    if (isNew) promising.push(...variationsOf(result).filter(isFirstVariation));
    else
      others.push(
        ...variationsOf(result).filter(({ from }) => !["step", "result", "review"].includes(from.point.kind)),
      );
  }
  const stuck = findsStuck ? await guide.stuck(runGraph) : undefined;
  return { ...explored, stuck, untried: promising.filter(isDue).length };
}
