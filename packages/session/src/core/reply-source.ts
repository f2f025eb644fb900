import type { ModelOutcome, ProbeRequests, RecordedCall } from "@trust-boundary/contract";

export type RealModelRequest = ProbeRequests["real_model"]["body"];

export interface ReplySource {
  readonly model: "live" | "replay";
  /** The calls so far, in the order that they were made, as they are to be recorded. */
  readonly calls: RecordedCall[];
  /** How many recorded calls the agent has not made. */
  countUnused(): number;
  /**
   * The outcome to give the agent, or undefined if the call is to go to the provider. `wasRecovered` marks a failed
   * call that the agent recovered from when it was recorded.
   */
  lookUp(request: RealModelRequest): { outcome: ModelOutcome; drift?: string; wasRecovered?: boolean } | undefined;
}
