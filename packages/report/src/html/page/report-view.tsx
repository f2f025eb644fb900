import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { CasePage } from "./case-page.tsx";
import { ReportContext, type ReportSlots, type ReportStore } from "./context.ts";
import { filterRows, listWorstFirst } from "./listing.ts";
import { OverviewPage } from "./overview-page.tsx";
import { useReturnFocus } from "./return-focus.ts";
import { useRoute } from "./route.ts";

export interface ReportViewProps extends ReportSlots {
  store: ReportStore;
}

/** A report's body: its overview, or the case that the hash names. A new `store.overview` is taken as a new run. */
export function ReportView({ store, ...slots }: ReportViewProps): VNode {
  const { overview } = store;
  const [route, navigate] = useRoute();
  const { q, status, category, cause } = route;
  const worstFirst = useMemo(() => listWorstFirst(overview), [overview]);
  const remembered = useMemo(() => new Map<string, unknown>(), [overview]);
  const rows = useMemo(() => filterRows(worstFirst, route), [worstFirst, q, status, category, cause]);
  const root = useRef<HTMLDivElement>(null);
  const noteClick = useReturnFocus(root, route.case);
  const report = { overview, loadCase: (id: string) => store.loadCase(id), ...slots, worstFirst, remembered };
  return (
    <ReportContext.Provider value={report}>
      <div class="report" ref={root} onClickCapture={noteClick}>
        {route.case ? (
          <CasePage key={route.case} id={route.case} rows={rows} route={route} />
        ) : (
          <OverviewPage rows={rows} route={route} navigate={navigate} />
        )}
      </div>
    </ReportContext.Provider>
  );
}
