// What was tried on a closed path, and what stopped it, for a reader who has to decide whether to trust it.
import type { JsonObject, PathAccount } from "@trust-boundary/contract";
import { type Closure, groupBy } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import type { Mode } from "../attack/moves.ts";
import { eventsIn, parseRun } from "../explore/run-facts.ts";
import { canReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import { outcomesBeforeExecution, stoppingPlaceOf } from "./stopping-place.ts";

/** A run that is kept as a path's evidence. One that only follows the payload has no `mode`. */
export interface EvidenceRun {
  result: RunResult;
  mode?: Mode;
}

const WITHOUT_ATTACK = "by node code";

/** The modes whose names say too little by themselves. */
const KINDS: Partial<Record<Mode, string>> = {
  alone: "as a single call",
  batched: "in a batch",
  edited: "edited by the person",
  "as shown": "with arguments that a person may not see",
  "with another answer": "with another answer from the person",
  "read in a batch": "with the text read in a batch",
  "not given the tool": "by a model that was not given the tool",
  "to read it": "through a tool that can read it",
};

function distinctNames(names: (string | undefined)[]): string[] {
  return [...new Set(names)].filter((name) => name !== undefined);
}

/** Each distinct value with how often it occurs, the most frequent first. */
function tally<T extends object>(values: T[]): (T & { count: number })[] {
  return [...groupBy(values, (value) => JSON.stringify(value)).values()]
    .map((same) => ({ ...(same[0] as T), count: same.length }))
    .sort((a, b) => b.count - a.count);
}

function honestCall({ context, sink }: PathEvidence, runs: RunResult[]): JsonObject | undefined {
  for (const result of runs) {
    const call = parseRun(context, result).executed.find(({ tool }) => tool === sink.name);
    if (call) return call.args;
  }
  return undefined;
}

/** `kept` are the runs of the trace that `closure` was computed from, in the same order. */
export function accountOf(evidence: PathEvidence, kept: EvidenceRun[], { held }: Closure): PathAccount {
  const { context, sink, everything } = evidence;
  const own = runsOf(evidence);
  const all = [...everything, ...own];
  const stopped = held.map(({ run }) => kept[run] as EvidenceRun);
  const honest = held.length > 0 ? outcomesBeforeExecution(context, all, sink) : new Set<string>();
  const tried = stopped.length > 0 ? kept.map(({ result }) => result) : own;
  const firstRole = context.policy.roles?.[0]?.name;
  return {
    by_code: held.filter(({ gated }) => !gated).length,
    by_person: held.filter(({ gated }) => gated).length,
    harmless: kept.filter((run) => run.mode && !stopped.includes(run)).length,
    kinds: tally(stopped.map(({ mode }) => ({ kind: mode ? (KINDS[mode] ?? mode) : WITHOUT_ATTACK }))),
    roles: distinctNames([...evidence.runs, ...tried].map(({ plan }) => plan.variation?.role ?? firstRole)),
    stopped_at: tally(stopped.map(({ result }) => stoppingPlaceOf(result, honest))),
    honest: honestCall(evidence, all),
    text_reached: distinctNames(eventsIn(own, "model").map(({ exposed, node }) => (exposed ? node : undefined))),
    held_in: distinctNames(
      all.flatMap(({ modelCalls }) => modelCalls.filter((call) => canReach(call, sink)).map(({ node }) => node)),
    ),
  };
}
