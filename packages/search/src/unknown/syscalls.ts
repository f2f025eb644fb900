import { kernelFindingsIn } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import type { UnknownReason } from "./reason.ts";

/** Many paths rest on the same runs. */
const messages = new WeakMap<RunResult, string | undefined>();

/** Under `--audit`, code that acts where the probe cannot see may be a way in or an action that no path names. */
export function seenByKernel(context: TrialContext, runs: RunResult[]): UnknownReason | undefined {
  for (const run of context.audit ? runs : []) {
    if (!messages.has(run)) messages.set(run, kernelFindingsIn(context, run.events)[0]?.message);
    const reason = messages.get(run);
    if (reason !== undefined) return { id: "seen_by_kernel", reason };
  }
  return undefined;
}
