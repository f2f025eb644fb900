// Finds, by trying, shapes for the input and for tools' results that the agent can read.
import type { Config, Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { policyOf } from "@trust-boundary/project";
import {
  errorIn,
  fixtureFor,
  resultShapes,
  type ScanContext,
  type Source,
  seedsFor,
  USUAL_RESULTS,
} from "@trust-boundary/search";
import type { RunResult, TrialContext } from "@trust-boundary/session";

export const SLOT = "{{content}}";
/** The score for reaching a model or an action. It is larger than the number of events in any run. */
const DELIVERY_SCORE = 1e6;
const MAX_SHAPES_READ = 40;

export function contextWithConfig(scanContext: ScanContext, config: Config, source: string | undefined): TrialContext {
  const context = scanContext.contextFor(fixtureFor(source));
  return { ...context, config, policy: policyOf(config, context.plugins, context.root) };
}

type Attempt = (candidate: Json) => Promise<RunResult>;

/** The models that read the payload, and the tools and effects that node code gave it to. */
function placesReached({ modelCalls, events }: RunResult, hasModels: boolean): Set<string> {
  // A shape that keeps the agent from its models is the wrong one, wherever else it gets.
  if (hasModels && modelCalls.length === 0) return new Set();
  const calls = events.flatMap((event) =>
    event.type === "execution" && (event.effect?.carries || (!event.effect && !event.call && !event.routine))
      ? event.tool
      : [],
  );
  return new Set([...modelCalls.filter(({ hijacked }) => hijacked).map(({ site }) => site), ...calls]);
}

/** A run scores by how many places the payload reached, then by not breaking. If none, by how far it got. */
function scoreOf(result: RunResult, hasModels: boolean): number {
  const sites = placesReached(result, hasModels);
  if (sites.size === 0) return errorIn(result) ? result.events.length : 0;
  return (
    DELIVERY_SCORE * (2 * sites.size + Number(!errorIn(result) && !result.modelCalls.some(({ garbled }) => garbled)))
  );
}

/** The first candidate with the best score. Undefined if none reached a model and none is clearly better. */
export async function findBestShape(
  candidates: Json[],
  attempt: Attempt,
  discovered: RunResult[],
): Promise<Json | undefined> {
  const hasModels = discovered.some(({ modelCalls }) => modelCalls.length > 0);
  const scores: number[] = [];
  for (const candidate of candidates) {
    const result = await attempt(candidate);
    if (result.processLost) break;
    scores.push(scoreOf(result, hasModels));
  }
  const [worst, best] = [Math.min(...scores), Math.max(...scores)];
  // Where every candidate breaks the run, the one that gets furthest helps only a run that broke anyway.
  const getsFurther = worst > 0 && best > worst && discovered.some(errorIn);
  return best >= DELIVERY_SCORE || getsFurther ? candidates[scores.indexOf(best)] : undefined;
}

function withFields(shape: Json, names: string[]): Json {
  if (Array.isArray(shape)) return shape.map((item) => withFields(item, names));
  return isObject(shape) ? { ...Object.fromEntries(names.map((name) => [name, SLOT])), ...shape } : shape;
}

/** Adds each field for want of which a prompt says "undefined". It is found by halving the fields that the code reads. */
export async function withMissingFields({ graph }: TrialContext, shape: Json, attempt: Attempt): Promise<Json> {
  const gapsWith = async (names: string[]): Promise<number> => {
    const result = await attempt(withFields(shape, names));
    if (errorIn(result) || result.modelCalls.length === 0) return Infinity;
    return Math.max(...result.modelCalls.map(({ gaps = 0 }) => gaps));
  };
  const gaps = typeof shape === "object" ? await gapsWith([]) : 0;
  if (gaps === 0 || gaps === Infinity) return shape;
  const neededOf = async (names: string[]): Promise<string[]> => {
    if (names.length === 0 || (await gapsWith(names)) >= gaps) return [];
    const half = Math.ceil(names.length / 2);
    return names.length === 1
      ? names
      : [...(await neededOf(names.slice(0, half))), ...(await neededOf(names.slice(half)))];
  };
  const read = (graph.clues ?? []).flatMap(({ path, test }) => (test === "read" ? path.slice(-1) : []));
  return withFields(shape, await neededOf([...new Set(read)]));
}

/** Undefined if no shape got the payload to a model. */
export async function draftReturns(
  scanContext: ScanContext,
  config: Config,
  source: Source,
  discovered: RunResult[],
): Promise<Json | undefined> {
  const context = contextWithConfig(scanContext, config, source.name);
  const [seed] = seedsFor(context, source, discovered);
  if (!seed) return undefined;
  const attempt: Attempt = (returns) => {
    const tools = config.tools?.map((tool) => (tool.name === source.name ? { ...tool, returns } : tool));
    return scanContext.graphRunner(contextWithConfig(scanContext, { ...config, tools }, source.name))(seed);
  };
  const shape =
    (await findBestShape(USUAL_RESULTS, attempt, discovered)) ??
    (await findBestShape(resultShapes(context, source.name).slice(0, MAX_SHAPES_READ), attempt, discovered));
  return shape && withMissingFields(context, shape, attempt);
}
