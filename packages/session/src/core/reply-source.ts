import type { ModelOutcome, ProbeRequests, RecordedCall } from "@trust-boundary/contract";

export type RealModelRequest = ProbeRequests["real_model"]["body"];

export interface ReplySource {
  readonly model: "live" | "replay";
  /** The calls so far, in the order that they were made, as they are to be recorded. */
  readonly calls: RecordedCall[];
  /** How many recorded calls have not been asked for. */
  countUnused(): number;
  /** Undefined sends the call to the provider. */
  lookUp(request: RealModelRequest): { outcome: ModelOutcome; drift?: string } | undefined;
}
