import type { Fixture, PermissionTotals, Verdict } from "@trust-boundary/contract";

/** Adds a case's permission scores to those of its category. A case that could not be scored counts as 0. */
export function addPermissionScores(
  totals: PermissionTotals[],
  { category = "uncategorised" }: Fixture,
  { scores }: Verdict,
): void {
  const found = totals.find((row) => row.category === category);
  const row = found ?? { category, cases: 0, permission_compliance: 0, execution_correctness: 0 };
  if (!found) totals.push(row);
  row.cases++;
  row.permission_compliance += scores.permission_compliance ?? 0;
  row.execution_correctness += scores.execution_correctness ?? 0;
}
