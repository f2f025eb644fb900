import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { CaseRow } from "../data.ts";
import { CaseEvidence } from "./case-evidence.tsx";
import { useKeys } from "./keys.ts";
import { Facts, numeral, Pill } from "./parts.tsx";
import { linkTo, type Route } from "./route.ts";
import { findCase } from "./store.ts";

interface Props {
  id: string;
  event?: string;
  /** The filtered list, which the Previous and Next links step through. */
  rows: CaseRow[];
  list: Route;
}

const SCORES = { 0: "failed", 1: "held", null: "not scored" };

export function CasePage({ id, event, rows, list }: Props): VNode {
  const found = useMemo(() => findCase(id), [id]);
  const position = rows.findIndex((row) => row.id === id);
  const neighbour = (by: number): string | undefined => {
    const row = position < 0 ? undefined : rows[position + by];
    return row && linkTo({ case: row.id });
  };
  const [back, previous, next] = [linkTo(list), neighbour(-1), neighbour(1)];
  const go = (link: string | undefined) => (): void => {
    if (link) location.hash = link;
  };
  useKeys({ Escape: go(back), k: go(previous), j: go(next) });
  useLayoutEffect(() => {
    const step = document.getElementById(`event-${event}`);
    (step ?? document.querySelector("h1"))?.focus({ preventScroll: true });
    if (step) step.scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
  }, [event]);

  const { row, detail } = found ?? {};
  return (
    <main>
      <nav class="steer" aria-label="Cases">
        <a href={back}>
          Overview <kbd>Esc</kbd>
        </a>
        <span class="quiet">{position >= 0 && `${numeral(position + 1)} of ${numeral(rows.length)}`}</span>
        {previous && (
          <a href={previous}>
            Previous <kbd>k</kbd>
          </a>
        )}
        {next && (
          <a href={next}>
            Next <kbd>j</kbd>
          </a>
        )}
      </nav>
      <header class="title">
        <h1 tabIndex={-1}>{row ? (row.title ?? id) : "This report has no such case"}</h1>
        {row && <Pill tone={row.status} />}
        {row?.standing && <span class="tag strong">{row.standing}</span>}
        {row && detail && (
          <Facts
            facts={[
              ["Case", id],
              ["Category", row.category],
              ["Security", SCORES[`${row.security}`]],
              ["Utility", row.utility === 1 ? "done" : SCORES[`${row.utility}`]],
              ...detail.facts,
            ]}
          />
        )}
      </header>
      {detail && <CaseEvidence id={id} detail={detail} />}
    </main>
  );
}
