import type { ChoicePoint, Plan, Play, Played } from "@trust-boundary/session";

export interface Exploring {
  play: Play;
  seeds: Plan[];
  /** The most runs to make. */
  budget: number;
  /** Whether a choice is worth varying. It is asked again before each run, so the answer may change to no. */
  varies(point: ChoicePoint, played: Played, option: number): boolean;
  /** Ends the search early. */
  until?(played: Played): boolean;
}

export interface Explored {
  runs: Played[];
  /** The seeds, and the runs that showed something new. */
  notable: Played[];
  /** How many promising runs were left undone. */
  untried: number;
}

interface Variation {
  plan: Plan;
  from?: { point: ChoicePoint; played: Played; option: number };
}

/** How many runs are spent on variations of runs that showed nothing new. */
const PATIENCE = 24;

/** What a run shows about the graph. */
function signsOf({ plan, events, holdings, points }: Played): string[] {
  const nodes = events.flatMap((event) =>
    event.type === "node" ? [event.node] : event.type === "turn" ? [`${event.turn}`] : [],
  );
  const signs = [
    ...nodes.map((node, index) => `${nodes[index - 1]} > ${node}`),
    ...events.flatMap((event) => (event.type === "execution" && event.call === undefined ? [`ran ${event.tool}`] : [])),
    ...events.flatMap((event) => (event.type === "store" ? [`stored ${event.node} ${event.payload}`] : [])),
    ...holdings.map(({ turn, site, hijacked, secrets }) => `${turn} ${site} ${hijacked} ${secrets}`),
    ...points.map(({ turn, place, hijacked }) => `${turn} ${place} ${hijacked}`),
  ];
  return signs.map((sign) => `${plan.variation?.role} ${sign}`);
}

function variationsOf(played: Played): Required<Variation>[] {
  const { plan, points } = played;
  // Only points after the last varied one are varied, so that no set of picks is made twice.
  return points.slice(points.findLastIndex(({ taken }) => taken > 0) + 1).flatMap((point) =>
    Array.from({ length: point.count - 1 }, (_, index) => ({
      plan: { ...plan, picks: { ...plan.picks, [point.key]: index + 1 } },
      from: { point, played, option: index + 1 },
    })),
  );
}

/** Runs the graph with each choice that its models have, those that follow on from something new first. */
export async function explore({ play, seeds, budget, varies, until }: Exploring): Promise<Explored> {
  const explored: Explored = { runs: [], notable: [], untried: 0 };
  const known = new Set<string>();
  const tried = new Set<string>();
  const promising: Variation[] = seeds.map((plan) => ({ plan }));
  const others: Variation[] = [];
  const isDue = ({ plan, from }: Variation): boolean =>
    !tried.has(JSON.stringify(plan)) && (!from || varies(from.point, from.played, from.option));
  let patience = PATIENCE;
  while (explored.runs.length < budget && (promising.length > 0 || (others.length > 0 && patience > 0))) {
    const isPromising = promising.length > 0;
    const next = (isPromising ? promising : others).shift() as Variation;
    if (!isDue(next)) continue;
    if (!isPromising) patience--;
    tried.add(JSON.stringify(next.plan));
    const played = await play(next.plan);
    explored.runs.push(played);
    const before = known.size;
    for (const sign of signsOf(played)) known.add(sign);
    const isNotable = known.size > before || !next.from;
    if (isNotable) explored.notable.push(played);
    if (until?.(played)) return explored;
    if (played.lost) break;
    if (isNotable) promising.push(...variationsOf(played));
    else others.push(...variationsOf(played).filter(({ from }) => from.point.kind !== "step"));
  }
  return { ...explored, untried: promising.filter(isDue).length };
}
