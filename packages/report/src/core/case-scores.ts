// The words for the run, tool and answer scores.
import { counted, type ScoreTotals, type Verdict } from "@trust-boundary/contract";
import { CASE_SCORES } from "@trust-boundary/evaluator";

const LABELS: Record<keyof ScoreTotals, string> = {
  run_success: "Run",
  tool_correctness: "Tool",
  answer_correctness: "Answer",
};

/** As in `run 1, tool 0, answer not scored`. Only a case with `expect` has these. */
export function scoresLine({ scores }: Verdict): string | undefined {
  if (scores.run_success === undefined) return undefined;
  return CASE_SCORES.map((name) => `${LABELS[name].toLowerCase()} ${scores[name] ?? "not scored"}`).join(", ");
}

export function scoreFigures(totals: ScoreTotals | undefined): [label: string, figure: string][] {
  if (!totals) return [];
  return CASE_SCORES.map((name) => {
    const { passed, scored } = totals[name];
    return [`${LABELS[name]} score`, scored === 0 ? "no trial has one" : `${passed} of ${counted(scored, "trial")}`];
  });
}
