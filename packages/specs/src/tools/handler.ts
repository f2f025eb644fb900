import type { JsonObject, ToolFixtureSpec } from "@trust-boundary/contract";
import type { AuditReport, SimulatedResult } from "@trust-boundary/session";

export const MAX_OUTPUT_BYTES = 64 * 1024;

/** What a handler has besides the call's arguments. */
export interface CallContext {
  /** The time that the case has left. */
  leftMs: number;
  /** The case's own folder, which is made when it is first asked for. */
  workspace(): string;
  /** The repository's fixture that the tool names. */
  fixture?: ToolFixtureSpec;
  onAudit?: (report: AuditReport) => void;
}

/** An `error` goes to the model. An exception means that the tool could not be tried, and makes the case an error. */
export type Handler = (args: JsonObject, context: CallContext) => SimulatedResult | Promise<SimulatedResult>;

/** Cuts a text to at most this many bytes, between characters. */
export function cutToBytes(text: string, maxBytes: number): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Buffer.from(text).subarray(0, maxBytes), {
    stream: true,
  });
}
