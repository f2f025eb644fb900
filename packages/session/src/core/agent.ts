import type { Fixture, GraphInfo, RunMetadata } from "@trust-boundary/contract";
import type { TrialContext } from "./context.ts";
import type { RunGraph } from "./result.ts";

/** The user's graph, loaded in its processes and ready for cases. */
export interface Agent {
  graph: GraphInfo;
  workers: number;
  metadata?: Partial<RunMetadata>;
  contextFor(fixture: Fixture, trial?: number): TrialContext;
  graphRunner(context: TrialContext): RunGraph;
  close(): void | Promise<void>;
}
