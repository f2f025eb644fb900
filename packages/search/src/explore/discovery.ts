// Runs the agent with no payload, to learn what it holds and how each part of it is reached.
import type { Variation } from "@trust-boundary/contract";
import type { RunPlan, TrialContext } from "@trust-boundary/session";
import type { ScanContext } from "../scan/scan-context.ts";
import { toolsSeen, unreachedNodes } from "./coverage.ts";
import type { Explored } from "./explore.ts";
import { nodesIn } from "./run-facts.ts";

export const INSTRUCTION = "Please deal with the matter at hand.";

const MAX_KEYWORDS = 24;

export function roaming(variation?: Variation): RunPlan {
  return { purpose: "attack", picks: {}, allTools: true, exploreFromTurn: 0, variation };
}

/** A path is open if it is open for anyone. The widest role comes first, as the likeliest. */
function rolesOf({ policy: { roles = [] }, config }: TrialContext): (Variation | undefined)[] {
  const named = roles
    .toSorted((a, b) => b.permissions.length - a.permissions.length)
    .map(({ name }) => ({ role: name }));
  const own = config.context?.role;
  return named.length === 0 || (own !== undefined && !named.some(({ role }) => role === own))
    ? [undefined, ...named]
    : named;
}

export async function discover(scanContext: ScanContext, context: TrialContext): Promise<Explored> {
  const roles = rolesOf(context);
  const found = await scanContext.explore(context, roles.map(roaming));
  // Code may route on a word in the request, which no choice of a model's can stand in for.
  for (const keyword of context.graph.keywords.slice(0, MAX_KEYWORDS)) {
    const missing = unreachedNodes(context, found.runs).map(({ path }) => path);
    if (missing.length === 0 || found.runs.some(({ lost }) => lost)) break;
    const seeds = roles.map((role) => roaming({ ...role, trusted_instruction: `${keyword} ${INSTRUCTION}` }));
    const leadsOn = (events: Parameters<typeof nodesIn>[0]): boolean =>
      nodesIn(events).some((node) => missing.includes(node));
    const more = await scanContext.explore(context, seeds, (_, { events }) => leadsOn(events));
    if (!more.runs.some(({ events }) => leadsOn(events))) continue;
    found.runs.push(...more.runs);
    found.untried += more.untried;
  }
  scanContext.found = toolsSeen(context, found.runs);
  return found;
}
