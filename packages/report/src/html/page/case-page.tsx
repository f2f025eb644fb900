import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CaseDetail, Fact } from "../data.ts";
import { CaseEvidence } from "./case-evidence.tsx";
import { LIST_PAGE_SIZE } from "./case-list.tsx";
import { useReport } from "./context.ts";
import { focusEvent } from "./event-link.tsx";
import { useKeys } from "./keys.ts";
import type { ListedCase } from "./listing.ts";
import { Facts, numeral, Pill, StatePill } from "./parts.tsx";
import { linkTo, linkToCase, type Route } from "./route.ts";
import { shownStateOf } from "./states.ts";

interface Props {
  id: string;
  /** The filtered list, which the Previous and Next links step through. */
  rows: ListedCase[];
  route: Route;
}

type Loading = { state: "loading" } | { state: "loaded"; detail: CaseDetail } | { state: "failed"; message: string };

const SCORES = { 0: "failed", 1: "held", null: "not scored" };

function useDetail(id: string, exists: boolean): Loading {
  const { overview, loadCase } = useReport();
  const [loading, setLoading] = useState<Loading>({ state: "loading" });
  useLayoutEffect(() => {
    let isWanted = true;
    const load = async (): Promise<Loading> => {
      try {
        const detail = await loadCase(id);
        return detail ? { state: "loaded", detail } : { state: "failed", message: "It is not in the run folder." };
      } catch (error) {
        return { state: "failed", message: error instanceof Error ? error.message : String(error) };
      }
    };
    if (exists) load().then((loaded) => isWanted && setLoading(loaded));
    return () => {
      isWanted = false;
    };
  }, [id, overview]);
  return loading;
}

/** A scan's case has a state in place of scores, and its evidence lists every role that was tried. */
function factsOfCase(
  { id, category, security, utility, cell }: ListedCase,
  { facts = [] }: Partial<CaseDetail> = {},
): Fact[] {
  if (cell) return [["Case", id], ...facts.filter(([label]) => label !== "Role")];
  return [
    ["Case", id],
    ["Category", category],
    ["Security", SCORES[`${security}`]],
    ["Utility", utility === 1 ? "done" : SCORES[`${utility}`]],
    ...facts,
  ];
}

export function CasePage({ id, rows, route }: Props): VNode {
  const row = useReport().worstFirst.find((each) => each.id === id);
  const loading = useDetail(id, row !== undefined);
  const detail = loading.state === "loaded" ? loading.detail : undefined;
  const position = rows.findIndex((row) => row.id === id);
  const neighbour = (by: number): string | undefined => {
    const other = position < 0 ? undefined : rows[position + by];
    return other && linkToCase(other.id);
  };
  // Previous and Next can lead past the page of the list that was left, so the way back is to this case's page.
  const page = position < LIST_PAGE_SIZE ? undefined : `${Math.floor(position / LIST_PAGE_SIZE) + 1}`;
  const back = linkTo({ ...route, page, case: undefined, event: undefined });
  const [previous, next] = [neighbour(-1), neighbour(1)];
  const go = (link: string | undefined) => (): void => {
    if (link) location.hash = link;
  };
  useKeys({ Escape: go(back), k: go(previous), j: go(next) });
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    const isAtEvent = focusEvent(route.event);
    if (isAtEvent) return;
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.event, detail]);

  return (
    <>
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
        <h1 ref={heading} tabIndex={-1}>
          {row ? (row.title ?? id) : "This report has no such case"}
        </h1>
        {row && (row.cell ? <StatePill state={shownStateOf(row.cell)} /> : <Pill tone={row.status} />)}
        {row?.standing && <span class="tag strong">{row.standing}</span>}
        {row && <Facts facts={factsOfCase(row, detail)} />}
      </header>
      {detail && <CaseEvidence id={id} detail={detail} cell={row?.cell} />}
      {row && loading.state === "loading" && <p class="empty">Loading the case…</p>}
      {loading.state === "failed" && (
        <p class="finding error" role="alert">
          The case could not be loaded. {loading.message}
        </p>
      )}
    </>
  );
}
