// The data that report.html embeds, for a server to send to a page that shows a `ReportView`.
import type { CaseView, RunView } from "@trust-boundary/contract";
import type { CaseDetail, Overview } from "./html/data.ts";
import { detailOf, rowOf } from "./html/detail.ts";
import { withVisibleText } from "./html/embed.ts";
import { overviewOf, rowsOf } from "./html-overview.ts";

/** Reads `cases` once and keeps only a row of each, so they can come from a generator. */
export function buildOverview(run: RunView, cases: Iterable<CaseView>): Overview {
  return withVisibleText({ ...overviewOf(run), rows: [...rowsOf(run, Array.from(cases, rowOf))] });
}

export function buildCaseDetail(view: CaseView): CaseDetail {
  return withVisibleText(detailOf(view));
}
