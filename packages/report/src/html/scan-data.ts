// What the page shows of a scan besides its matrix. A user's text is never an object's key here.
import type { PathState, Severity } from "@trust-boundary/contract";

/** One open sink. */
export interface FindingCard {
  sink: string;
  severity: Severity;
  /** Each source that reaches it, and the case that shows how. */
  paths: { source: string; id: string; isAccepted: boolean }[];
  /** `FILE:LINE` of the sink in the agent's source, or else in the config. */
  location?: string;
  /** What to do, in a sentence or two. */
  fix: string;
  /** The policy lines or the code to add. It is shown as a block of code. */
  lines?: string;
  /** Set if the finding sets no exit code: every path to it is an accepted risk, or is in the baseline. */
  standing?: "accepted" | "known";
}

export interface AcceptedRiskRow {
  sink: string;
  /** Absent if the entry covers every source. */
  source?: string;
  reason: string;
  owner: string;
  until: string;
  /** `unused` is an entry that covers no open path. */
  status: "in force" | "expired" | "unused";
}

export interface PictureNode {
  label: string;
  /** A `step` is a node of the graph. A tool that is both a source and a sink is drawn once as each. */
  kind: "start" | "end" | "step" | "source" | "sink";
  /** A step at which a person was asked. */
  isGate?: boolean;
  /** The worst state of the paths to a sink, with `accepted` for one whose open paths are all accepted. */
  state?: PathState | "accepted";
}

/** `from` and `to` are indexes among the nodes. */
export interface PictureEdge {
  from: number;
  to: number;
  /** The edge is on the route of an open path. */
  isOpen?: boolean;
}

/** The agent's graph, with an edge from each source to the step that reads it, and from a step to each of its sinks. */
export interface Picture {
  nodes: PictureNode[];
  edges: PictureEdge[];
  /** Says what was left out of a large graph. */
  note?: string;
}

/** The paths to one sink that are closed in one way. */
export interface ClosedSink {
  sink: string;
  state: PathState;
  /** The attempts and the place that stopped the most of them, or else the reason. */
  why: string;
  /** The case of the first of these paths. */
  id: string;
  paths: number;
}

export interface ScanExtras {
  /** Worst first. */
  findings: FindingCard[];
  /** The code that adds the guard, without which the config lines of a fix do nothing. */
  guard?: string;
  closed: ClosedSink[];
  warnings: [sink: string, message: string][];
  accepted: AcceptedRiskRow[];
  /** Absent for a run folder that did not keep its graph. */
  picture?: Picture;
}
