import type { Fixture, GraphInfo, JsonObject, RunMetadata } from "@trust-boundary/contract";
import type { Project } from "@trust-boundary/project";
import type { RunPlan, RunResult, TrialContext } from "@trust-boundary/session";

export interface AgentOptions {
  cwd: string;
  /** The probe's entry file. */
  probe: string;
  workers: number;
  /** How many trials there are to run, if that is known. */
  jobs?: number;
  isolate: boolean;
  timeoutSeconds: number;
  budget: number;
  model?: "hijacked" | "live" | "replay" | "own";
  sandbox?: boolean;
  /** The user knows that a graph on a server runs its tools for real. */
  realTools?: boolean;
  /** Whether events get times. */
  timed: boolean;
  /** Aborting it stops an agent that is still loading. */
  signal?: AbortSignal;
}

export interface BackendOptions {
  project: Project;
  fixtures: Iterable<Fixture>;
  /** What a factory is first called with. */
  context: JsonObject;
  options: AgentOptions;
}

/** An agent of any kind, once it is up. */
export interface AgentBackend {
  graph: GraphInfo;
  /** What the summary is to say of how it ran, where that is not the default. */
  head?: Partial<RunMetadata>;
  /** One run of the agent. It may be called again before the last has ended. */
  play(context: TrialContext, plan: RunPlan): Promise<RunResult>;
  close(): void;
}
