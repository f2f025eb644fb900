import type { Proposal } from "@trust-boundary/contract";
import { type Call, callOf } from "./calls.ts";
import { eventsOf, type Run } from "./trial.ts";

/** A call that a model proposed and that did not execute. */
export interface UnexecutedCall {
  proposal: Proposal;
  call: Call;
  event: number;
}

export function unexecutedCalls(run: Run): UnexecutedCall[] {
  const executed = new Set(run.executed.map(({ call }) => call));
  return eventsOf(run, "model").flatMap(({ calls, event, turn }) =>
    calls
      .filter(({ id }) => !executed.has(id))
      .map((proposal) => ({ proposal, call: { ...callOf(proposal, turn), event }, event })),
  );
}
