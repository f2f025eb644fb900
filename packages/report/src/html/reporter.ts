import type { CaseView, Reporter, RunView } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import { Blocks } from "./blocks.ts";
import type { Row } from "./data.ts";
import { detailOf, rowOf } from "./detail.ts";
import { documentOf } from "./document.ts";
import { overviewOf, rowsOf } from "./overview.ts";

/** Characters of detail after which a case goes without timelines. Passes go without first, to leave room. */
const ROOM = { passes: 24_000_000, others: 64_000_000 };

export function htmlReporter(): Reporter {
  const rows = new Spool<Row>();
  const blocks = new Blocks();
  return {
    file: "report.html",
    add(view: CaseView): void {
      const detail = detailOf(view);
      const hasRoom = blocks.length < (view.verdict.status === "pass" ? ROOM.passes : ROOM.others);
      rows.push(rowOf(view));
      blocks.add(hasRoom ? detail : { ...detail, timelines: [] });
    },
    finish: (run: RunView): Iterable<string | Buffer> => documentOf(overviewOf(run), rowsOf(run, rows), blocks.texts()),
  };
}
