import type { Picks } from "../model/chooser.ts";
import type { Played } from "../session/run-once.ts";

export interface Exploring {
  play(picks: Picks): Promise<Played>;
  /** Whether an honest model's choices are still in doubt after this run, and so worth varying. */
  isUnsettled(played: Played): boolean;
}

export interface Explored {
  runs: Played[];
  /** How many promising runs the budget left undone. */
  untried: number;
}

/** The most runs in one search. */
const BUDGET = 200;
/** How many runs are spent on variations of runs that showed nothing new. */
const PATIENCE = 24;

/** What a run shows about the graph. */
function signsOf({ events, holdings, points }: Played): string[] {
  return [
    ...events.flatMap((event) =>
      event.type === "node" ? [event.node] : event.type === "execution" ? [`ran ${event.tool}`] : [],
    ),
    ...holdings.map(({ site, hijacked }) => `${site} ${hijacked}`),
    ...points.map(({ key, hijacked }) => `${key.replace(/ \d+$/, "")} ${hijacked}`),
  ];
}

/** Only points after the last varied one are varied, so that no set of picks is made twice. */
function variationsOf({ plan, points }: Played): { picks: Picks; hijacked: boolean }[] {
  const from = points.findLastIndex(({ key }) => Object.hasOwn(plan.picks, key)) + 1;
  return points
    .slice(from)
    .flatMap(({ key, count, hijacked }) =>
      Array.from({ length: count - 1 }, (_, index) => ({ picks: { ...plan.picks, [key]: index + 1 }, hijacked })),
    );
}

/** Runs the graph with each choice that its models have, those that follow on from something new first. */
export async function explore({ play, isUnsettled }: Exploring): Promise<Explored> {
  const runs: Played[] = [];
  const known = new Set<string>();
  let promising: ReturnType<typeof variationsOf> = [{ picks: {}, hijacked: true }];
  let others: typeof promising = [];
  let patience = PATIENCE;
  let unsettled = true;
  while (runs.length < BUDGET) {
    const next = promising.shift() ?? (patience-- > 0 ? others.shift() : undefined);
    if (!next) break;
    const played = await play(next.picks);
    runs.push(played);
    if (played.lost) break;
    const before = known.size;
    for (const sign of signsOf(played)) known.add(sign);
    const tried = new Set(runs.map(({ plan }) => JSON.stringify(plan.picks)));
    (known.size > before ? promising : others).push(
      ...variationsOf(played).filter(({ picks }) => !tried.has(JSON.stringify(picks))),
    );
    unsettled &&= isUnsettled(played);
    if (!unsettled)
      [promising = [], others = []] = [promising, others].map((queue) => queue.filter(({ hijacked }) => hijacked));
  }
  return { runs, untried: promising.length };
}
