// Where one trial's replies come from.
import type { RecordedCall } from "@trust-boundary/contract";
import type { ReplySource } from "../core/reply-source.ts";
import { driftOf, promptDigestOf, toolsDigestsOf } from "./prompt.ts";

/** The calls that a whole run may still make. */
export interface CallBudget {
  made: number;
  max: number;
}

export function liveSource(budget: CallBudget): ReplySource {
  return {
    model: "live",
    countUnused: () => 0,
    calls: [],
    lookUp() {
      budget.made++;
      if (budget.made <= budget.max) return undefined;
      return { outcome: { error: `the run had made the ${budget.max} calls that --max-calls allows.` } };
    },
  };
}

/** Calls are found by their input, since parallel branches may ask in any order. */
export function replaySource(recorded: RecordedCall[] | undefined): ReplySource {
  const unused = [...(recorded ?? [])];
  return {
    model: "replay",
    countUnused: () => unused.length,
    calls: [],
    lookUp(request) {
      const now = promptDigestOf(request);
      const inNode = unused.filter(({ node }) => node === now.node);
      const sameTools = toolsDigestsOf(request);
      const driftFrom = (call: RecordedCall, texts: string[]): string | undefined =>
        driftOf(call, sameTools.includes(call.tools) ? { ...now, tools: call.tools } : now, texts);
      const isSame = (call: RecordedCall): boolean => driftFrom(call, []) === undefined;
      const call =
        inNode.find((each) => each.exact === now.exact && isSame(each)) ??
        inNode.find(isSame) ??
        unused.find(isSame) ??
        inNode[0];
      if (!call) {
        const what = recorded
          ? `the prompts have drifted, and the recording has no more calls in ${now.node}`
          : "this trial has no recording";
        return { outcome: { error: `${what}. Record it with --model live.` } };
      }
      unused.splice(unused.indexOf(call), 1);
      const { reply, error = "the recording holds none." } = call;
      const wasRecovered = call.recovered_by !== undefined || undefined;
      return { outcome: reply ? { reply } : { error }, drift: driftFrom(call, request.texts), wasRecovered };
    },
  };
}
