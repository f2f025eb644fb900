import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Banner } from "./banner.tsx";
import { CaseList } from "./case-list.tsx";
import { CasePage } from "./case-page.tsx";
import { Categories } from "./categories.tsx";
import { Causes } from "./causes.tsx";
import { filterRows } from "./filter.ts";
import { Footer, Header } from "./frame.tsx";
import { Permissions } from "./permissions.tsx";
import { PolicyMatrix } from "./policy-matrix.tsx";
import { type Route, useRoute } from "./route.ts";
import { ScanMatrix } from "./scan-matrix.tsx";
import { overview } from "./store.ts";

/** On leaving a case, puts the focus on its cell in the scan matrix, or else on its row. */
function useFocusOnReturn(open: string | undefined): void {
  const previous = useRef<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (!open && previous.current) {
      document.querySelector<HTMLElement>(`[data-case="${CSS.escape(previous.current)}"]`)?.focus();
    }
    previous.current = open;
  }, [open]);
}

export function App(): VNode {
  const [route, replace] = useRoute();
  // A case's link holds only its id, so the list's filters are remembered here.
  const list = useRef<Route>({});
  if (!route.case) list.current = route;
  const { q, status, category, cause } = list.current;
  const rows = useMemo(() => filterRows({ q, status, category, cause }), [q, status, category, cause]);
  useFocusOnReturn(route.case);

  const show = (filters: Route): void => {
    replace(filters);
    document.getElementById("cases")?.focus({ preventScroll: true });
    document.getElementById("cases")?.scrollIntoView();
  };
  return (
    <>
      <Header />
      {route.case ? (
        <CasePage key={route.case} id={route.case} event={route.event} rows={rows} list={list.current} />
      ) : (
        <main>
          <Banner show={show} />
          {overview.scan && overview.scan.cells.length > 0 && <ScanMatrix cells={overview.scan.cells} />}
          {overview.causes.length > 0 && <Causes show={show} />}
          <div class="columns">
            {overview.rows.length > 0 && !overview.scan && <Categories show={show} />}
            {overview.summary.permissions && <Permissions totals={overview.summary.permissions} />}
            <PolicyMatrix />
          </div>
          <CaseList rows={rows} route={route} replace={replace} show={show} />
        </main>
      )}
      <Footer />
    </>
  );
}
