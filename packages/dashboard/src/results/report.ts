// A verified run's data for the report's components, and its Markdown.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CaseView } from "@trust-boundary/contract";
import { buildCaseDetail, buildOverview, type CaseDetail, type Overview } from "@trust-boundary/report";
import type { VerifiedEvidence } from "./verifier.ts";

export async function overviewOf({ run, view }: VerifiedEvidence): Promise<Overview> {
  const cases: CaseView[] = [];
  for await (const each of run.cases()) cases.push(each);
  return buildOverview(view, cases);
}

export async function caseDetailOf({ run }: VerifiedEvidence, id: string): Promise<CaseDetail | undefined> {
  for await (const each of run.cases()) if (each.fixture.id === id) return buildCaseDetail(each);
  return undefined;
}

export function markdownOf({ run }: VerifiedEvidence): string {
  return readFileSync(join(run.dir, "report.md"), "utf8");
}
