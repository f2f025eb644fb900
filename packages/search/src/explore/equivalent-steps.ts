import { type ChoicePoint, mayHandOff, type RunResult, type TrialContext } from "@trust-boundary/session";
import { pathSignature } from "./run-facts.ts";

export type IsRedundant = (point: ChoicePoint, option: number) => boolean;

/**
 * Makes a test of which tool calls need not be explored again. A call to a stand-in is redundant if, in `runs`, the
 * graph went on after it exactly as it did after an earlier tool's. That earlier tool is still explored.
 */
export function redundantSteps(context: TrialContext, runs: RunResult[]): IsRedundant {
  const signatures = new Set<string>();
  const redundant = new Map<string, boolean>();
  // Code that compares a tool's arguments may go another way with other ones.
  const compared = new Set(
    runs.flatMap(({ choicePoints }) =>
      choicePoints.flatMap(({ words, wording }) => (wording ? (words?.tool ?? []) : [])),
    ),
  );
  for (const result of runs) {
    const point = result.choicePoints.findLast(({ taken }) => taken > 0);
    const name = point?.tools?.[point.taken];
    const tool = result.modelCalls.find(({ at }) => at === point?.at)?.tools.find((bound) => bound.name === name);
    if (!point || !tool) continue;
    const signature = JSON.stringify([result.plan.variation, point.place, pathSignature(result, point.at)]);
    const isRedundant =
      signatures.has(signature) && !mayHandOff(context, tool) && !tool.hints?.length && !compared.has(tool.name);
    signatures.add(signature);
    redundant.set(`${point.place} ${name}`, isRedundant && redundant.get(`${point.place} ${name}`) !== false);
  }
  return ({ place, tools }, option) => redundant.get(`${place} ${tools?.[option]}`) ?? false;
}
