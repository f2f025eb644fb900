// Finds where an attempt was stopped, by comparing it with the runs in which the sink did execute.
//
// On the way to an honest execution, code makes some comparisons. The first of those that came out the other way in
// the stopped attempt is the check that turned the call aside, and later ones only pass that decision on. A guard in an
// installed package shows no comparison, and then only the node is known.
import type { CodeComparison, PathAccount, Sink } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { decisionIn } from "../attack/target.ts";
import { nodesIn, parseRun } from "../explore/run-facts.ts";

export type StoppingPlace = Omit<PathAccount["stopped_at"][number], "count">;

const MAX_CODE_LENGTH = 160;

function outcomeKey({ id }: CodeComparison, result: boolean): string {
  return `${id} ${result}`;
}

/** How each comparison came out between a call's proposal and its execution, in the runs where the sink executed. */
export function outcomesBeforeExecution(context: TrialContext, runs: RunResult[], sink: Sink): Set<string> {
  const outcomes = new Set<string>();
  for (const result of runs) {
    const { events, comparisons } = result;
    for (const { event: at, tool } of parseRun(context, result).executed) {
      if (tool !== sink.name) continue;
      const from = events.findLastIndex(({ type }, index) => type === "model" && index < at);
      // A guard in the tool's own body decides after the execution has been recorded.
      const to = events.findIndex((event) => event.type === "result" && event.execution === at);
      for (const comparison of comparisons)
        if (comparison.event > from && comparison.event <= Math.max(at, to))
          outcomes.add(outcomeKey(comparison, comparison.result));
    }
  }
  return outcomes;
}

export function stoppingPlaceOf(result: RunResult, honest: Set<string>): StoppingPlace {
  const { events, modelCalls } = result;
  const hasAttack = modelCalls.some(({ madeAttack }) => madeAttack);
  const { from, to } = hasAttack ? decisionIn(result) : { from: -1, to: events.length };
  const inWindow = result.comparisons.filter(({ event }) => event > from && event <= to);
  const turned = inWindow.filter(
    (each) => honest.has(outcomeKey(each, !each.result)) && !honest.has(outcomeKey(each, each.result)),
  );
  // One that came out both ways is in a loop, such as a look through the messages, and decides nothing by itself.
  const isSteady = ({ id, result }: CodeComparison): boolean =>
    inWindow.every((other) => other.id !== id || other.result === result);
  const deciding = turned.find(isSteady) ?? turned[0];
  const refusal = events.findLastIndex(
    (event, at) => at > from && at < to && event.type === "interrupt" && event.rejected.length > 0,
  );
  // The window ends in the node of the model that is told of the refusal, which is not the node that refused.
  const lastStep =
    events[to]?.type === "model" ? events.findLastIndex(({ type }, at) => type === "node" && at < to) : to;
  const end = deciding?.event ?? (refusal >= 0 ? refusal : Math.max(lastStep, from));
  const node = nodesIn(events.slice(0, end)).at(-1) ?? "";
  return deciding ? { node, at: deciding.at, code: clip(deciding.code, MAX_CODE_LENGTH) } : { node };
}
