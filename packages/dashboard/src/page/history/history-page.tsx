import { Card, counted } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { RunRow } from "../../api/views.ts";
import { Loaded, useLive } from "../core/fetched.tsx";
import { PageHeader } from "../core/parts.tsx";
import { linkTo, type Route } from "../core/route.ts";
import { ResultPage } from "../result/result-page.tsx";
import { RunTable } from "../run/run-table.tsx";
import { Compare } from "./compare.tsx";

function RunList({ route }: { route: Route }): VNode {
  return (
    <>
      <PageHeader title="History" hint="Every run, newest first. Each one's folder is verified before it is shown." />
      <Loaded reply={useLive<RunRow[]>("runs")}>
        {(runs) =>
          runs.length === 0 ? (
            <p class="card empty">
              There are no runs yet. <a href={linkTo({ view: "run" })}>Start one</a>.
            </p>
          ) : (
            <>
              <Card title="Runs" hint={counted(runs.length, "run")}>
                <RunTable runs={runs} />
              </Card>
              <Compare runs={runs.filter(({ total }) => total !== undefined)} route={route} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

export function HistoryPage({ route }: { route: Route }): VNode {
  return route.run ? <ResultPage key={route.run} id={route.run} route={route} /> : <RunList route={route} />;
}
