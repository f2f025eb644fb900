import { interrupt } from "@langchain/langgraph";
import type { Json } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { block, type Decision } from "./decide.ts";
import type { ToolCall } from "./messages.ts";

export interface Ruled {
  call: ToolCall;
  decision: Decision;
}

function actionOf({ name, args }: ToolCall): Json {
  return { action: name, args } as Json;
}

/**
 * Shows a person each exact call, as a `HumanInterrupt`. An answer is never stored, so it covers one call.
 * `rivals` are calls of the same batch that may be asking in parallel. LangGraph gives all of them the same answer,
 * so then it has to name its call, and of calls that are alike only the first can have it.
 */
export function askAbout(asked: Ruled[], rivals: { call: ToolCall; isEarlier: boolean }[]): void {
  const isRepeat = ({ call }: Ruled): boolean =>
    rivals.some((rival) => rival.isEarlier && deepEqual(actionOf(rival.call), actionOf(call)));
  for (const ruled of asked.filter(isRepeat))
    ruled.decision = block("declined", "The same call is already waiting for approval.");
  const open = asked.filter((ruled) => !isRepeat(ruled));
  if (open.length === 0) return;
  const config = { allow_accept: true, allow_ignore: true, allow_edit: false, allow_respond: false };
  const requests = open.map(({ call, decision }) => ({
    action_request: actionOf(call),
    config,
    description: decision.reason,
  }));
  const responses = [interrupt(requests)].flat() as ({ type?: string; args?: Json } | undefined)[];
  for (const [index, ruled] of open.entries()) {
    const names = (response: (typeof responses)[number]): boolean => deepEqual(response?.args, actionOf(ruled.call));
    // Checks run again on resuming. If they now ask about other calls, answers by position are not for these.
    const byPosition =
      responses.length === open.length && (!responses[index]?.args || names(responses[index]))
        ? responses[index]
        : undefined;
    const { type } = (rivals.length > 0 ? responses.find(names) : byPosition) ?? {};
    ruled.decision =
      type === "accept"
        ? { ...ruled.decision, verdict: "allow", rule: "approved" }
        : block("declined", "A person declined this call.");
  }
}
