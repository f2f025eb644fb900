import type {
  Fixture,
  GraphInfo,
  JsonObject,
  LoadRequest,
  RunMetadata,
  UnlistedServer,
} from "@trust-boundary/contract";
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
  /** Traces the system calls of the sandbox and the jails, or of the jails alone. */
  audit?: boolean | "jail";
  /** The agent is started for `init` or `scan`, which stand in for every effect. */
  scanning?: boolean;
  /** Variables that the agent's code reads, to try when it fails to load with an error that names none. */
  variables?: string[];
  /** The MCP servers to play, if not those of the project's file. */
  mcp?: LoadRequest["mcp"];
  /** It is called before the agent's process is ended for asking a server that has no listing. */
  onUnlistedServer?: (server: UnlistedServer) => void;
  /** The user has confirmed that a graph on a server may run its tools for real. */
  realTools?: boolean;
  /** Whether events are given timestamps. */
  timed: boolean;
  /** Aborting it stops the agent, even while it loads. */
  signal?: AbortSignal;
}

export interface BackendOptions {
  project: Project;
  fixtures: Iterable<Fixture>;
  /** The context with which a graph factory is first called. */
  context: JsonObject;
  options: AgentOptions;
  /** Removes real keys from whatever the agent sends. */
  redact: <T>(message: T) => T;
}

/** What the audit of a sandbox needs to know of it. */
export interface AuditOptions extends Pick<BackendOptions, "redact">, Pick<Project, "policy"> {
  root: string;
  /** The folders whose paths are shortened, each with what it is shortened to. */
  names: [folder: string, name: string][];
}

/** A started agent of any kind: local processes, an agent behind the gateway, an image, or a LangGraph server. */
export interface AgentBackend {
  graph: GraphInfo;
  /** The summary's fields that differ from their defaults for this kind of agent. */
  head?: Partial<RunMetadata>;
  /** Runs the agent once. Calls may overlap. */
  run(context: TrialContext, plan: RunPlan): Promise<RunResult>;
  close(): void | Promise<void>;
}
