import type {
  Notice,
  ProbeMessage,
  ProbeRequest,
  ProbeRequests,
  ToolRequest,
  TraceEvent,
  TurnOutcome,
  TurnRequest,
} from "@trust-boundary/contract";
import type { AuditReport, TracedCall } from "./plugin-types.ts";

export type Reply = ProbeRequests[keyof ProbeRequests]["reply"];

/** The host's side of a run. It may throw `LimitError` to end it. */
export interface ProbeHandler {
  onRequest(question: ProbeRequest): Reply | Promise<Reply>;
  onNotice(notice: Notice): void;
  /** Records a call that the harness will not answer. It counts as executed, since nothing of the agent's stopped it. */
  onRefusedCall?(call: ToolRequest, message: string): void;
  /** The events so far. */
  readonly recorded?: TraceEvent[];
  /** Called when the turn's time is up. It returns how many more milliseconds the agent may have. */
  extraTime?(): number;
}

/** Watches the system calls of an agent's processes. */
export interface Auditor {
  /** What the agent did while it loaded. It counts against every case. */
  readonly atLoad: AuditReport;
  /** The calls since the last time. */
  take(): TracedCall[];
  /** Ends a run, once the programs and threads that it started have ended. */
  settle(): Promise<AuditReport>;
}

/** What a run needs of an agent. */
export interface Driver {
  /** What the agent did while it loaded. It counts against every case. */
  readonly atLoad: BufferedMessage[];
  readonly alive: boolean;
  readonly auditor?: Auditor;
  turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome>;
}

export type BufferedMessage = ProbeRequest | Extract<ProbeMessage, { type: "notice" }>;
