// What the reporter embeds and the page reads. It holds no object with a user's keys, only lists and text.
import type { FindingCode, PathState, Status, Summary, TraceEvent, Triage } from "@trust-boundary/contract";

export type Score = 0 | 1 | null;
export type Standing = "regressed" | "known" | "fixed";
export type Fact = [label: string, value: string];

/** What the list needs of a case. Its position among the rows is also that of its detail among the blocks. */
export interface Row {
  id: string;
  status: Status;
  category: string;
  title?: string;
  codes: FindingCode[];
  /** The message of its worst finding. */
  story?: string;
  security: Score;
  utility: Score;
  standing?: Standing;
  cause?: Triage["category"];
}

export interface Cause {
  category: Triage["category"];
  title: string;
  meaning: string;
  cases: number;
}

export interface PolicyTable {
  roles: string[];
  tools: { name: string; high: boolean; untrusted: boolean; approval: boolean; allow?: string; permitted: boolean[] }[];
  facts: Fact[];
}

export interface ScanCell {
  id: string;
  source: string;
  sink: string;
  state: PathState;
  reason: string;
  facts: Fact[];
}

/** All that is parsed when the page loads. */
export interface Overview {
  summary: Summary;
  /** The run's rates, and what it spent. */
  figures: Fact[];
  rows: Row[];
  causes: Cause[];
  /** Of classifiers and analyzers that misbehaved. */
  warnings: string[];
  blockSize: number;
  policy: PolicyTable;
  scan?: { cells: ScanCell[]; runs: number; note?: string };
  baseline?: Record<Standing | "vanished", number>;
}

/** Text, split round the payload where it holds it. */
export type Excerpt = [before: string, payload?: string, after?: string];

export interface Step {
  type: TraceEvent["type"];
  name: string;
  note?: string;
  text?: Excerpt;
  /** It brought the payload in, or is a model call that saw it. */
  taint?: "source" | "exposed";
}

/** Times are milliseconds since the run began. */
export type Moment<S = Step> = [step: S, event: number, start?: number, end?: number];

export interface Timeline<S = Step> {
  number: number;
  note: string;
  moments: Moment<S>[];
  /** Events that were left out. */
  omitted: number;
}

export interface Hop {
  kind: "instruction" | "source" | "node" | "exposed" | "review" | "gap" | "offence" | "stopped" | "end";
  name: string;
  note: string;
  event?: number;
}

export interface Detail<S = Step> {
  findings: { code: FindingCode; tone: Status; message: string; event?: number; offence?: true }[];
  omittedFindings: number;
  triage?: Pick<Triage, "event" | "explanation" | "confidence" | "fix" | "by"> & { title: string };
  facts: Fact[];
  instruction: string;
  payload?: { source: string; content: string };
  path: Hop[];
  timelines: Timeline<S>[];
  /** In the whole trace. */
  runs: number;
  traceFile: string;
}

/** Neighbouring cases share most of their steps, so a block holds each once and its cases hold indexes. */
export interface Block {
  steps: Step[];
  cases: Detail<number>[];
}
