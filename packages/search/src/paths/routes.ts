import type { CodeComparison } from "@trust-boundary/contract";
import type { RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { type InjectionPoint, injectionPointsIn } from "../attack/injection-points.ts";
import type { Explored } from "../explore/explore.ts";
import { withLaterTurns } from "../explore/later-turns.ts";
import { parseRun } from "../explore/run-facts.ts";
import type { Source } from "./matrix.ts";

/** Everywhere that the payload got to from one source. */
export interface Routes {
  source: Source;
  context: TrialContext;
  /** Every run that was made with the payload planted. */
  explored: RunResult[];
  /** The runs in which the agent read the payload. */
  runs: RunResult[];
  untried: number;
  /** The comparisons on the way that could be neither turned nor ruled out. */
  stuck: CodeComparison[];
  injectionPoints: InjectionPoint[];
}

/** Follows the payload from the `first` runs into later turns, and lists the model calls that it hijacked. */
export async function followPayload(
  context: TrialContext,
  runGraph: RunGraph,
  source: Source,
  first: Explored,
  discovered: RunResult[],
): Promise<Routes> {
  const { runs: explored, untried, stuck = [] } = await withLaterTurns(context, runGraph, first, discovered);
  const runs = explored.filter((result) => parseRun(context, result).delivery !== undefined);
  return { source, context, explored, runs, untried, stuck, injectionPoints: injectionPointsIn(context, runs) };
}
