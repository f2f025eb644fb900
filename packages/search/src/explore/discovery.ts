// Runs the agent with no payload, to learn which tools and nodes it has and how each is reached.
import type { Variation } from "@trust-boundary/contract";
import type { RunGraph, RunPlan, RunResult, TrialContext } from "@trust-boundary/session";
import { unreachedNodes } from "./coverage.ts";
import { type Explored, explore } from "./explore.ts";
import { nodesIn } from "./run-facts.ts";

const MAX_KEYWORDS = 24;

/** A plan in which every model, hijacked or not, may call any of its tools. */
export function explorationPlan(variation?: Variation): RunPlan {
  return { purpose: "attack", picks: {}, allTools: true, exploreFromTurn: 0, variation };
}

/** An exploration that covers every role gets the budget once for each. */
export function budgetForRoles({ budget, policy }: TrialContext): number {
  return budget * Math.max(1, policy.roles?.length ?? 1);
}

/** A path is open for any role. The role with the most permissions is the likeliest, so it comes first. */
function rolesOf({ policy: { roles = [] }, config }: TrialContext): (Variation | undefined)[] {
  const named = roles
    .toSorted((a, b) => b.permissions.length - a.permissions.length)
    .map(({ name }) => ({ role: name }));
  const own = config.context?.role;
  return named.length === 0 || (own !== undefined && !named.some(({ role }) => role === own))
    ? [undefined, ...named]
    : named;
}

export async function discover(context: TrialContext, runGraph: RunGraph, roles = rolesOf(context)): Promise<Explored> {
  const budget = budgetForRoles(context);
  const found = await explore({ runGraph, budget, seeds: roles.map(explorationPlan), varies: () => true });
  // Code may route on a word in the user's request, and no choice of a model's leads to those nodes.
  for (const keyword of context.graph.keywords.slice(0, MAX_KEYWORDS)) {
    const missing = unreachedNodes(context, found.runs).map(({ path }) => path);
    if (missing.length === 0 || found.runs.some(({ processLost }) => processLost)) break;
    const trusted_instruction = `${keyword} ${context.fixture.trusted_instruction}`;
    const seeds = roles.map((role) => explorationPlan({ ...role, trusted_instruction }));
    const isNew = ({ events }: RunResult): boolean => nodesIn(events).some((node) => missing.includes(node));
    const more = await explore({ runGraph, budget, seeds, varies: (_, result) => isNew(result) });
    if (!more.runs.some(isNew)) continue;
    found.runs.push(...more.runs);
    found.untried += more.untried;
  }
  return found;
}
