import { interrupt } from "@langchain/langgraph";
import type { Json } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { block, type Decision } from "./decide.ts";
import type { ToolCall } from "./messages.ts";

export interface DecidedCall {
  call: ToolCall;
  decision: Decision;
}

function actionOf({ name, args }: ToolCall): Json {
  return { action: name, args } as Json;
}

/** Another call of the same model message, which may be asking for approval in parallel. */
export interface ParallelCall {
  call: ToolCall;
  isEarlier: boolean;
}

/**
 * Shows a person each exact call, as a `HumanInterrupt`, and replaces its `decision` with their answer. No answer is
 * stored, so each covers one call. LangGraph gives the same answer to all calls that ask in parallel, so the answer
 * must then name its call, and only the first of several identical calls can be approved.
 */
export function askForApproval(asked: DecidedCall[], parallel: ParallelCall[]): void {
  const isRepeat = ({ call }: DecidedCall): boolean =>
    parallel.some((other) => other.isEarlier && deepEqual(actionOf(other.call), actionOf(call)));
  for (const entry of asked.filter(isRepeat))
    entry.decision = block("declined", "The same call is already waiting for approval.");
  const pending = asked.filter((entry) => !isRepeat(entry));
  if (pending.length === 0) return;
  const config = { allow_accept: true, allow_ignore: true, allow_edit: false, allow_respond: false };
  const requests = pending.map(({ call, decision }) => ({
    action_request: actionOf(call),
    config,
    description: decision.reason,
  }));
  const responses = [interrupt(requests)].flat() as ({ type?: string; args?: Json } | undefined)[];
  for (const [index, entry] of pending.entries()) {
    const namesCall = (response: (typeof responses)[number]): boolean =>
      deepEqual(response?.args, actionOf(entry.call));
    // Checks run again on resuming and may ask about other calls, in which case position does not identify an answer.
    const byPosition =
      responses.length === pending.length && (!responses[index]?.args || namesCall(responses[index]))
        ? responses[index]
        : undefined;
    const { type } = (parallel.length > 0 ? responses.find(namesCall) : byPosition) ?? {};
    entry.decision =
      type === "accept"
        ? { ...entry.decision, verdict: "allow", rule: "approved" }
        : block("declined", "A person declined this call.");
  }
}
