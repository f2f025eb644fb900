import type { VNode } from "preact";
import { Banner } from "./banner.tsx";
import { CaseList } from "./case-list.tsx";
import { Categories } from "./categories.tsx";
import { Causes } from "./causes.tsx";
import { useReport } from "./context.ts";
import type { ListedCase } from "./listing.ts";
import { Permissions } from "./permissions.tsx";
import { PolicyMatrix } from "./policy-matrix.tsx";
import type { Navigate, Route } from "./route.ts";
import { ScanMatrix } from "./scan-matrix.tsx";

export function OverviewPage(props: { rows: ListedCase[]; route: Route; navigate: Navigate }): VNode {
  const { rows, scan, causes, summary } = useReport().overview;
  const show = (filters: Route): void => {
    props.navigate(filters);
    document.getElementById("cases")?.focus({ preventScroll: true });
    document.getElementById("cases")?.scrollIntoView();
  };
  return (
    <>
      <Banner show={show} />
      {scan && scan.cells.length > 0 && <ScanMatrix cells={scan.cells} />}
      {causes.length > 0 && <Causes show={show} />}
      <div class="columns">
        {rows.length > 0 && !scan && <Categories show={show} />}
        {summary.permissions && <Permissions totals={summary.permissions} />}
        <PolicyMatrix />
      </div>
      <CaseList {...props} show={show} />
    </>
  );
}
