// Where one trial's replies come from.

import type { RecordedCall } from "@trust-boundary/contract";
import type { ReplySource } from "../core/reply-source.ts";
import { driftOf, promptOf } from "./prompt.ts";

/** The calls that a whole run may still make. */
export interface Allowance {
  made: number;
  most: number;
}

export function liveSource(allowance: Allowance): ReplySource {
  return {
    model: "live",
    unplayed: () => 0,
    calls: [],
    lookUp: () =>
      allowance.made++ < allowance.most
        ? undefined
        : { outcome: { error: `the run had made the ${allowance.most} calls that --max-calls allows.` } },
  };
}

/** Calls are found by their input, since parallel branches may ask in any order. */
export function replaySource(recorded: RecordedCall[] | undefined): ReplySource {
  const left = [...(recorded ?? [])];
  return {
    model: "replay",
    unplayed: () => left.length,
    calls: [],
    lookUp(asked) {
      const now = promptOf(asked);
      const inNode = left.filter(({ node }) => node === now.node);
      const isSame = (call: RecordedCall): boolean => driftOf(call, now, []) === undefined;
      const call =
        inNode.find((each) => each.exact === now.exact && isSame(each)) ??
        inNode.find(isSame) ??
        left.find(isSame) ??
        inNode[0];
      if (!call) {
        const what = recorded
          ? `the prompts have drifted, and the recording has no more calls in ${now.node}`
          : "this trial has no recording";
        return { outcome: { error: `${what}. Record it with --model live.` } };
      }
      left.splice(left.indexOf(call), 1);
      const { reply, error = "the recording holds none." } = call;
      return { outcome: reply ? { reply } : { error }, drift: driftOf(call, now, asked.texts) };
    },
  };
}
