import type { Verdict } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import type { StoredRun } from "@trust-boundary/evidence";
import { type ClassScores, SCORE_NAMES, type ScoresView } from "../api/views.ts";

/** A score that is null for a case that passed or failed does not apply to it. For any other case, it counts as 0. */
function averageOf(verdicts: Verdict[], name: (typeof SCORE_NAMES)[number]): number | undefined {
  const values = verdicts.flatMap(({ scores, status }) => {
    const isSettled = status === "pass" || status === "fail";
    return scores[name] === undefined ? [] : (scores[name] ?? (isSettled ? [] : 0));
  });
  return values.length === 0 ? undefined : values.reduce<number>((sum, value) => sum + value, 0) / values.length;
}

export function classScores(category: string, verdicts: Verdict[]): ClassScores {
  return {
    category,
    cases: verdicts.length,
    passed: verdicts.filter(({ status }) => status === "pass").length,
    averages: Object.fromEntries(SCORE_NAMES.map((name) => [name, averageOf(verdicts, name)])),
  };
}

export async function scoresOf(run: StoredRun): Promise<ScoresView> {
  const cases: { category: string; verdict: Verdict }[] = [];
  for await (const { fixture, verdict } of run.cases())
    cases.push({ category: fixture.category ?? "no class", verdict });
  const verdictsOf = (group: typeof cases): Verdict[] => group.map(({ verdict }) => verdict);
  return {
    all: classScores("All", verdictsOf(cases)),
    classes: [...groupBy(cases, ({ category }) => category)].map(([name, group]) =>
      classScores(name, verdictsOf(group)),
    ),
    cases: cases.map(({ category, verdict }) => ({ id: verdict.fixture_id, category, status: verdict.status })),
  };
}
