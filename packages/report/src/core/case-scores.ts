// The words for the run, tool and answer scores, and for the specs that an agent was built from.
import { counted, type ScoreTotals, type SpecSource, type Verdict } from "@trust-boundary/contract";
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

/** It holds users' text, so the caller must escape it. */
export function specsLine({ agent, dataset, policy, repository, state, commit, based_on, run_id }: SpecSource): string {
  const version = {
    pinned: `at commit ${commit}`,
    clean: `at commit ${commit}`,
    modified: `with changes since commit ${based_on}`,
    unversioned: "in no commit",
  }[state];
  const what = `${agent}${dataset === undefined ? "" : ` on ${dataset}`} under ${policy}`;
  return `${what}, from ${repository} ${version}${run_id === undefined ? "" : `, as run ${run_id}`}`;
}
