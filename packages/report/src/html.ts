import type { CaseView, Reporter, RunView } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import { DetailBlocks } from "./html/blocks.ts";
import type { CaseRow } from "./html/data.ts";
import { detailOf, rowOf } from "./html/detail.ts";
import { documentOf } from "./html/document.ts";
import { overviewOf, rowsOf } from "./html-overview.ts";

/** Once the details reach this size, further cases lose their timelines. Passes lose theirs first, to leave room. */
const MAX_DETAIL_LENGTH = { passes: 24_000_000, others: 64_000_000 };

export function htmlReporter(): Reporter {
  const rows = new Spool<CaseRow>();
  const blocks = new DetailBlocks();
  return {
    file: "report.html",
    add(view: CaseView): void {
      const detail = detailOf(view);
      const hasRoom = blocks.length < MAX_DETAIL_LENGTH[view.verdict.status === "pass" ? "passes" : "others"];
      rows.push(rowOf(view));
      blocks.add(hasRoom ? detail : { ...detail, timelines: [] });
    },
    finish: (run: RunView): Iterable<string | Buffer> => documentOf(overviewOf(run), rowsOf(run, rows), blocks.texts()),
  };
}
