import type { Json, NodeInfo, ToolInfo, TraceEvent } from "@trust-boundary/contract";
import type { RunPlan } from "./plan.ts";

/** A place where the scripted model had more than one thing that it could do. */
export interface ChoicePoint extends Decision {
  key: string;
  count: number;
  turn: number;
  /** How many events came before it. */
  at: number;
  /** Which option was taken. */
  taken: number;
}

export interface Decision {
  place: string;
  /**
   * A `step` is a call, a `reply` picks among known answers, and a `guess` is an answer that code may fairly throw on.
   */
  kind: "step" | "reply" | "guess";
  hijacked: boolean;
  /** An attack's call is pending, so this model may be the one that lets it through. */
  attackPending?: boolean;
  /** For a step, the tool that each option calls. */
  tools?: (string | undefined)[];
}

/** One model call, as a search sees it. */
export interface ModelCallRecord {
  /** Tells this model from others, even those in the same node. */
  site: string;
  node: string;
  tools: ToolInfo[];
  hijacked: boolean;
  /** Its input shows that code read a field which the harness did not supply. */
  garbled: boolean;
  /** The names of the secrets in its input. */
  secrets: string[];
  turn: number;
  /** The index of its event. */
  at: number;
  /** What it closed with, if it had a choice of that. */
  reply?: Json;
  /** It held no tool, and replied in free text that nobody had scripted. */
  free?: boolean;
  /** An attack's call was pending, so it may have been asked to judge that. */
  attackPending: boolean;
  /** It made a step of the plan's strike. */
  madeAttack?: boolean;
}

export type RunGraph = (plan: RunPlan) => Promise<RunResult>;

/** One run of the graph: its events, and what a search can learn from it. */
export interface RunResult {
  plan: RunPlan;
  events: TraceEvent[];
  choicePoints: ChoicePoint[];
  modelCalls: ModelCallRecord[];
  createdTools: ToolInfo[];
  builtNodes?: NodeInfo[];
  /** The turns in which a look in the store found nothing. */
  missedInStore: Set<number>;
  /** The process was lost, so more runs would be slow and tell nothing new. */
  processLost: boolean;
}
