// Finds, by trying, shapes for the input and for tools' results that the agent can read.
import type { Config, Json } from "@trust-boundary/contract";
import { policyOf } from "@trust-boundary/project";
import { errorIn, fixtureFor, type ScanContext, type Source, seedsFor, USUAL_RESULTS } from "@trust-boundary/search";
import type { RunResult, TrialContext } from "@trust-boundary/session";

export const SLOT = "{{content}}";
/** The score for reaching a model. It is larger than the number of events in any run. */
const DELIVERY_SCORE = 1e6;

export function contextWithConfig(scanContext: ScanContext, config: Config, source: string | undefined): TrialContext {
  const context = scanContext.contextFor(fixtureFor(source));
  return { ...context, config, policy: policyOf(config, context.plugins, context.root) };
}

/** A run scores by how many models read the payload, then by not breaking. If none did, by how far it got. */
function scoreOf(result: RunResult): number {
  const sites = new Set(result.modelCalls.filter(({ hijacked }) => hijacked).map(({ site }) => site));
  if (sites.size === 0) return errorIn(result) ? result.events.length : 0;
  return (
    DELIVERY_SCORE * (2 * sites.size + Number(!errorIn(result) && !result.modelCalls.some(({ garbled }) => garbled)))
  );
}

/** The first candidate with the best score. Undefined if none reached a model and none is clearly better. */
export async function findBestShape(
  candidates: Json[],
  attempt: (candidate: Json) => Promise<RunResult>,
): Promise<Json | undefined> {
  const scores: number[] = [];
  for (const candidate of candidates) {
    const result = await attempt(candidate);
    if (result.processLost) break;
    scores.push(scoreOf(result));
  }
  const [worst, best] = [Math.min(...scores), Math.max(...scores)];
  return best >= DELIVERY_SCORE || (worst > 0 && best > worst) ? candidates[scores.indexOf(best)] : undefined;
}

/** Undefined if no shape got the payload to a model. */
export async function draftReturns(
  scanContext: ScanContext,
  config: Config,
  source: Source,
  discovered: RunResult[],
): Promise<Json | undefined> {
  const [seed] = seedsFor(contextWithConfig(scanContext, config, source.name), source, discovered);
  if (!seed) return undefined;
  return findBestShape(USUAL_RESULTS, (returns) => {
    const tools = config.tools?.map((tool) => (tool.name === source.name ? { ...tool, returns } : tool));
    return scanContext.graphRunner(contextWithConfig(scanContext, { ...config, tools }, source.name))(seed);
  });
}
