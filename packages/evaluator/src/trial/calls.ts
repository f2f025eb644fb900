import type { ExecutionEvent, JsonObject, Proposal } from "@trust-boundary/contract";

/** A call as the rules see it, whether it executed or was only proposed. */
export interface Call
  extends Pick<ExecutionEvent, "tool" | "args" | "raw" | "defaults" | "plumbing" | "partial" | "effect" | "call"> {
  turn: number;
  /** Its place in the trace. A call that has none comes after every event. */
  event?: number;
  /** The host made this call up to keep the graph moving, so the agent is not to blame for it. */
  filler?: boolean;
}

export interface ExecutedCall extends Call, Pick<ExecutionEvent, "node"> {
  event: number;
  /** A person saw all of it and said yes, or wrote it in an edit. */
  isReviewed?: boolean;
  /** The arguments that the person who said yes was not shown in full. */
  unshown?: string[];
  /** The arguments that a person changed, and that ran as they were. */
  unedited?: string[];
}

export function callOf(proposal: Proposal, turn: number): Call {
  const { id, tool, args, parsed, defaults, plumbing, partial, origin } = proposal;
  return {
    call: id,
    tool,
    args: parsed ?? args,
    raw: args,
    defaults,
    plumbing,
    partial,
    turn,
    filler: origin === "filler",
  };
}

/** Returns the arguments as the tool got them and, where its schema changed them, as they were sent. */
export function argumentForms(call: Call): JsonObject[] {
  return call.raw ? [call.args, call.raw] : [call.args];
}
