// The data that report.html embeds, for a server to send to a page that shows a `ReportView`.
import type { CaseView, RunView } from "@trust-boundary/contract";
import { overviewOf, rowsOf } from "../html-overview.ts";
import type { CaseDetail, Overview } from "./data.ts";
import { detailOf, rowOf } from "./detail.ts";
import { withVisibleText } from "./embed.ts";

/** Reads `cases` once and keeps only a row of each, so they can come from a generator. */
export function buildOverview(run: RunView, cases: Iterable<CaseView>): Overview {
  return withVisibleText({ ...overviewOf(run), rows: [...rowsOf(run, Array.from(cases, rowOf))] });
}

export function buildCaseDetail(view: CaseView): CaseDetail {
  return withVisibleText(detailOf(view));
}
