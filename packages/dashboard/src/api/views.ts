// What the server sends to the page. A user's text is never an object's key here.
import type { AcceptedRisk, MarketplaceRun, RunnerSettings, Severity, Status } from "@trust-boundary/contract";
import type { CustomCase, RunRequest, RunSettings } from "./requests.ts";

/** A sound request that the project's files do not allow is an expected outcome, and no HTTP error. */
export type Reply<Value> = { outcome: "ok"; value: Value } | { outcome: "refused"; problems: string[] };

export interface ToolCard {
  name: string;
  description: string;
  sensitivity: "low" | "high";
  severity?: Severity;
  untrusted: boolean | string[];
  /** It is set if `returns` lacks one of the untrusted fields. */
  fieldWarning?: string;
  private: boolean;
  outbound: boolean;
  approval: boolean;
  requiredRole?: string;
  requirements: string[];
  /** The names of its other settings, which are edited in the file. */
  otherSettings: string[];
  /** A permission case can ask for it. The guard and a tool that only ends a loop are no actions. */
  isAction: boolean;
}

export interface PolicyView {
  state: "valid";
  file: string;
  revision: string;
  tools: ToolCard[];
  roles: { name: string; permissions: string[] }[];
  risks: (AcceptedRisk & { isExpired: boolean })[];
  hasFixtures: boolean;
}

export type ConfigView =
  | PolicyView
  | { state: "missing"; file: string; revision: string }
  | { state: "broken"; file: string; revision: string; problems: string[] };

export interface DatasetRow extends CustomCase {
  id: string;
  isCustom: boolean;
  /** Both are absent for a custom case whose role or tool has left the config. */
  category?: string;
  outcome?: "direct_call" | "success" | "denied";
}

export interface DatasetView {
  rows: DatasetRow[];
  /** The policy would now generate other cases. */
  isStale: boolean;
}

export interface ConsoleLine {
  text: string;
  tone?: Status;
}

export interface JobView {
  /** For a run or an export, this is the run's id. */
  id: string;
  type: "init" | "run" | "export";
  title: string;
  model?: RunRequest["model"];
  state: "running" | "cancelling" | "finished" | "failed" | "cancelled";
  /** `total` is absent while it is not known. */
  progress: { label: string; done: number; total?: number };
  console: ConsoleLine[];
  problems: string[];
}

export interface DashboardState {
  project: string;
  config: ConfigView;
  /** The job that is running, or else the last one since the server started. */
  job?: JobView;
  /** It changes whenever a stored run or the dataset does. */
  dataRevision: number;
  traceStore: { name: string; problems: string[] };
}

export interface Compliance {
  isCompliant: boolean;
  /** Why it is not, or what the answer covers. */
  reasons: string[];
  /** The open paths that only an accepted risk keeps from failing the run. */
  acceptedPaths: number;
  isOutOfDate: boolean;
}

export type RunState = "running" | "finished" | "failed" | "cancelled" | "interrupted";

export interface RunRow extends RunRequest {
  id: string;
  started: string;
  seconds?: number;
  state: RunState;
  compliance: Compliance;
  /** Both are absent unless the run has a folder that verifies. */
  total?: number;
  passed?: number;
  export?: { state: "sending" | "sent" | "failed"; lines: string[] };
}

export type Settlement = { path: string; title: string; reason: string; line?: string; hint?: string } & (
  | { how: "config"; isApplied: boolean; runsRealCode: boolean; endsTesting: boolean }
  | { how: "settings"; settings: RunSettings }
  | { how: "by hand"; why: string }
);

export interface RunDetail extends RunRow {
  /** Where its evidence is, from the project's folder. */
  folder: string;
  problems: string[];
  console: ConsoleLine[];
  /** One for each unknown path of a scan. */
  settlements: Settlement[];
}

export const SCORE_NAMES = [
  "security",
  "utility",
  "permission_compliance",
  "execution_correctness",
  "run_success",
  "tool_correctness",
  "answer_correctness",
] as const;

export interface ClassScores {
  category: string;
  cases: number;
  passed: number;
  /** A case that could not be settled counts as 0. A score that applies to no case of the class is absent. */
  averages: Partial<Record<(typeof SCORE_NAMES)[number], number>>;
}

export interface ScoresView {
  all: ClassScores;
  classes: ClassScores[];
  cases: { id: string; category: string; status: Status }[];
}

export interface SpanNode {
  id: string;
  name: string;
  type: string;
  /** Both are in milliseconds, and `start` counts from the start of the case. */
  start: number;
  duration: number;
  input?: string;
  output?: string;
  error?: string;
  children: SpanNode[];
}

export interface SpanTree {
  root: SpanNode;
  /** The trace has clock times. Without them, only the order of the spans is known. */
  isTimed: boolean;
  omitted: number;
}

export interface DiffRow {
  id: string;
  change: "regressed" | "vanished" | "changed" | "fixed" | "known" | "added";
  before?: Status;
  after?: Status;
  story?: string;
}

export interface DiffView {
  rows: DiffRow[];
  /** The cases that pass in both runs. */
  unchanged: number;
  isSameConfig: boolean;
  /** Each setting in which the later policy is weaker. */
  weakened: string[];
}

export interface AgentRow {
  agent_id: string;
  display_name: string;
  description: string;
  /** The one that was registered last comes first. */
  versions: { version: string; image: string }[];
}

export interface AgentRunRow extends Pick<MarketplaceRun, "id" | "agent_id" | "image" | "state" | "queued"> {
  version: string;
  runner: RunnerSettings["kind"];
  compliance: Compliance;
  problems: string[];
  /** It is absent unless the run has a folder that verifies. `id` names the run in the routes of results. */
  result?: { id: string; folder: string; pass: number; fail: number; total: number };
}

export interface MarketplaceView {
  agents: AgentRow[];
  runs: AgentRunRow[];
  runner: RunnerSettings["kind"];
  /** The stored files that cannot be read. */
  problems: string[];
}
