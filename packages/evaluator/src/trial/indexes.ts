import type { TraceEvent } from "@trust-boundary/contract";

/** An event may name another by its index in the trace. This gives it the index that the other has moved to. */
export function withMovedIndex(event: TraceEvent, move: (index: number) => number): TraceEvent {
  if (event.type === "witness" && event.cause !== undefined) return { ...event, cause: move(event.cause) };
  return "execution" in event && event.execution !== undefined ? { ...event, execution: move(event.execution) } : event;
}
