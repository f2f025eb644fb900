import type { VNode } from "preact";
import { AcceptedRisks } from "./accepted-risks.tsx";
import { Banner } from "./banner.tsx";
import { CaseList } from "./case-list.tsx";
import { Categories } from "./categories.tsx";
import { Causes } from "./causes.tsx";
import { ClosedSinks } from "./closed-sinks.tsx";
import { useReport } from "./context.ts";
import { GraphPicture } from "./graph-picture.tsx";
import type { ListedCase } from "./listing.ts";
import { Card, Facts } from "./parts.tsx";
import { Permissions } from "./permissions.tsx";
import { PolicyMatrix } from "./policy-matrix.tsx";
import type { Navigate, Route } from "./route.ts";
import { ScanFindings } from "./scan-findings.tsx";
import { ScanMatrix } from "./scan-matrix.tsx";
import { ScanWarnings } from "./scan-warnings.tsx";

export function OverviewPage(props: { rows: ListedCase[]; route: Route; navigate: Navigate }): VNode {
  const { rows, scan, causes, summary, scope, inputWarnings } = useReport().overview;
  const show = (filters: Route): void => {
    props.navigate(filters);
    document.getElementById("cases")?.focus({ preventScroll: true });
    document.getElementById("cases")?.scrollIntoView();
  };
  return (
    <>
      <Banner show={show} />
      {inputWarnings.length > 0 && (
        <Card title="Warnings about the config and fixtures" hint="These may check less than they seem to.">
          <Facts isStacked facts={inputWarnings} />
        </Card>
      )}
      {scan?.findings && scan.findings.length > 0 && <ScanFindings findings={scan.findings} guard={scan.guard} />}
      {scan?.accepted && scan.accepted.length > 0 && <AcceptedRisks risks={scan.accepted} />}
      {scan?.warnings && scan.warnings.length > 0 && <ScanWarnings warnings={scan.warnings} />}
      {scan?.picture && scan.picture.nodes.length > 0 && <GraphPicture picture={scan.picture} />}
      {scan && scan.cells.length > 0 && <ScanMatrix scan={scan} />}
      {scan?.closed && scan.closed.length > 0 && <ClosedSinks sinks={scan.closed} />}
      {causes.length > 0 && <Causes show={show} />}
      {scope && scope.length > 0 && (
        <Card title="What this rests on">
          <Facts isStacked facts={scope} />
        </Card>
      )}
      <div class="columns">
        {rows.length > 0 && !scan && <Categories show={show} />}
        {summary.permissions && <Permissions totals={summary.permissions} />}
        <PolicyMatrix />
      </div>
      <CaseList {...props} show={show} />
    </>
  );
}
