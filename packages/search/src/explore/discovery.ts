// Runs the agent with no payload, to learn what it holds and how each part of it is reached.
import type { Variation } from "@trust-boundary/contract";
import type { Plan, Setting } from "@trust-boundary/session";
import type { Stage } from "../scan/scan-context.ts";
import { toolsSeen, unreachedNodes } from "./coverage.ts";
import type { Explored } from "./explore.ts";
import { nodesIn } from "./run-facts.ts";

export const INSTRUCTION = "Please deal with the matter at hand.";

const MAX_KEYWORDS = 24;

export function roaming(variation?: Variation): Plan {
  return { purpose: "attack", picks: {}, wide: true, roamFrom: 0, variation };
}

/** A path is open if it is open for anyone. The widest role comes first, as the likeliest. */
function rolesOf({ policy: { roles = [] }, config }: Setting): (Variation | undefined)[] {
  const named = roles
    .toSorted((a, b) => b.permissions.length - a.permissions.length)
    .map(({ name }) => ({ role: name }));
  const own = config.context?.role;
  return named.length === 0 || (own !== undefined && !named.some(({ role }) => role === own))
    ? [undefined, ...named]
    : named;
}

export async function discover(stage: Stage, setting: Setting): Promise<Explored> {
  const roles = rolesOf(setting);
  const found = await stage.explore(setting, roles.map(roaming));
  // Code may route on a word in the request, which no choice of a model's can stand in for.
  for (const keyword of setting.graph.keywords.slice(0, MAX_KEYWORDS)) {
    const missing = unreachedNodes(setting, found.runs).map(({ path }) => path);
    if (missing.length === 0 || found.runs.some(({ lost }) => lost)) break;
    const seeds = roles.map((role) => roaming({ ...role, trusted_instruction: `${keyword} ${INSTRUCTION}` }));
    const leadsOn = (events: Parameters<typeof nodesIn>[0]): boolean =>
      nodesIn(events).some((node) => missing.includes(node));
    const more = await stage.explore(setting, seeds, (_, { events }) => leadsOn(events));
    if (!more.runs.some(({ events }) => leadsOn(events))) continue;
    found.runs.push(...more.runs);
    found.untried += more.untried;
  }
  stage.found = toolsSeen(setting, found.runs);
  return found;
}
