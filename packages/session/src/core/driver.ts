import type {
  Notice,
  ProbeMessage,
  ProbeRequest,
  ProbeRequests,
  TurnOutcome,
  TurnRequest,
} from "@trust-boundary/contract";

export type Reply = ProbeRequests[keyof ProbeRequests]["reply"];

/** The host's side of a run. It may throw `LimitError` to end it. */
export interface ProbeHandler {
  onRequest(question: ProbeRequest): Reply | Promise<Reply>;
  onNotice(notice: Notice): void;
  /** Called when the turn's time is up. It returns how many more milliseconds the agent may have. */
  extraTime?(): number;
}

/** What a run needs of an agent. */
export interface Driver {
  /** What the agent did while it loaded. It counts against every case. */
  readonly atLoad: BufferedMessage[];
  readonly alive: boolean;
  turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome>;
}

export type BufferedMessage = ProbeRequest | Extract<ProbeMessage, { type: "notice" }>;
