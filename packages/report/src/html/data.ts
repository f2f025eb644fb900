// The data that the reporter embeds in report.html and the page reads. A user's text is never an object's key here.
import type { FindingCode, PathState, Status, Summary, TraceEvent, Triage } from "@trust-boundary/contract";
import type { ScanExtras } from "./scan-data.ts";

export type Score = 0 | 1 | null;
export type BaselineStatus = "regressed" | "known" | "fixed";
export type Fact = [label: string, value: string];

/** A case in the page's list. Its index among the rows is also the index of its details across the blocks. */
export interface CaseRow {
  id: string;
  status: Status;
  category: string;
  title?: string;
  codes: FindingCode[];
  /** The message of its worst finding. */
  story?: string;
  /** The words of its findings, in every trial, that the story lacks. Only the search reads them. */
  words?: string;
  security: Score;
  utility: Score;
  standing?: BaselineStatus;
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
  /** The path is open, and an accepted risk covers it. */
  isAccepted?: boolean;
  facts: Fact[];
}

/** The only data that is parsed when the page loads. A block of details is parsed when one of its cases is opened. */
export interface Overview {
  summary: Summary;
  /** The run's rates, and the model calls and tokens that it used. */
  figures: Fact[];
  rows: CaseRow[];
  causes: Cause[];
  /** Warnings about classifier and analyzer plugins that misbehaved. */
  warnings: string[];
  /** Warnings about the config and the fixtures, each with its file and line. */
  inputWarnings: Fact[];
  blockSize: number;
  policy: PolicyTable;
  scan?: { cells: ScanCell[]; runs: number; note?: string } & Partial<ScanExtras>;
  /** What the answer rests on. */
  scope?: Fact[];
  /** Each way in which the policy is weaker than the baseline's. Any of them makes a scan exit 1. */
  weakened?: string[];
  baseline?: Record<BaselineStatus | "vanished", number>;
}

/** A clipped text. If it holds the payload, it is split into three, so that the page can highlight the payload. */
export type Excerpt = [before: string, payload?: string, after?: string];

export interface TimelineStep {
  type: TraceEvent["type"];
  name: string;
  note?: string;
  text?: Excerpt;
  /** `source` if the event brought the payload in, and `exposed` if it is a call to a hijacked model. */
  taint?: "source" | "exposed";
}

/** A step, or its index in the block, with its event's number and its times in milliseconds since the run began. */
export type TimedStep<S = TimelineStep> = [step: S, event: number, start?: number, end?: number];

export interface Timeline<S = TimelineStep> {
  number: number;
  note: string;
  moments: TimedStep<S>[];
  /** The number of events that were left out. */
  omitted: number;
}

/** One box in the diagram of the path from the payload to its effect. */
export interface Hop {
  kind: "instruction" | "source" | "node" | "exposed" | "review" | "gap" | "offence" | "stopped" | "end";
  name: string;
  note: string;
  event?: number;
}

/** What the user asked. `turn` says when, in a case that has several turns. */
export interface Instruction {
  text: string;
  turn?: string;
}

export interface CaseDetail<S = TimelineStep> {
  findings: { code: FindingCode; tone: Status; message: string; event?: number; offence?: true }[];
  omittedFindings: number;
  triage?: Pick<Triage, "event" | "explanation" | "confidence" | "fix" | "by"> & { title: string };
  facts: Fact[];
  instructions: Instruction[];
  payload?: { source: string; content: string };
  path: Hop[];
  timelines: Timeline<S>[];
  /** The number of runs in the whole trace, including those that have no timeline here. */
  runs: number;
  traceFile: string;
}

/** Neighbouring cases share most of their steps, so a block holds each once and its cases hold indexes. */
export interface DetailBlock {
  steps: TimelineStep[];
  cases: CaseDetail<number>[];
}
