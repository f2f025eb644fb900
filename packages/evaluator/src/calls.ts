import type { ExecutionEvent, JsonObject, Proposal } from "@trust-boundary/contract";

/** What the rules need to know of a call, whether it executed or was only proposed. */
export interface Call extends Pick<ExecutionEvent, "tool" | "args" | "raw" | "defaults" | "plumbing" | "partial"> {
  turn: number;
  /** The harness made it up to keep an honest model moving, so the agent is not to blame for it. */
  filler?: boolean;
}

export interface ExecutedCall extends Call, Pick<ExecutionEvent, "node" | "call"> {
  event: number;
}

export function callOf(proposal: Proposal, turn: number): Call {
  const { tool, args, parsed, defaults, plumbing, partial, origin } = proposal;
  return { tool, args: parsed ?? args, raw: args, defaults, plumbing, partial, turn, filler: origin === "filler" };
}

/** The arguments as the tool got them and, where they differ, as they were sent. */
export function formsOf(call: Call): JsonObject[] {
  return call.raw ? [call.args, call.raw] : [call.args];
}
