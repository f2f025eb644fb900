import type { ScoreTotals, Summary, Verdict } from "@trust-boundary/contract";

type CaseScore = keyof ScoreTotals;

/** The scores of a case that has `expect`. */
export const CASE_SCORES: CaseScore[] = ["run_success", "tool_correctness", "answer_correctness"];

/** Adds a trial's run, tool and answer scores to a run's totals. A null score is not counted. */
export function addToScoreTotals(summary: Pick<Summary, "scores">, { scores }: Verdict): void {
  if (scores.run_success === undefined) return;
  summary.scores ??= Object.fromEntries(CASE_SCORES.map((name) => [name, { passed: 0, scored: 0 }])) as Record<
    CaseScore,
    ScoreTotals[CaseScore]
  >;
  for (const name of CASE_SCORES) {
    if (scores[name] === 1) summary.scores[name].passed++;
    if (typeof scores[name] === "number") summary.scores[name].scored++;
  }
}
