import { Card } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { RunRow } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { useLive } from "../core/fetched.tsx";
import { PageHeader, Problems } from "../core/parts.tsx";
import { nameAfter } from "../core/words.ts";
import { JobPanel } from "./job-panel.tsx";
import { RunForm } from "./run-form.tsx";
import { RunTable } from "./run-table.tsx";

export function RunPage(): VNode {
  const { job, traceStore } = useDashboard();
  const reply = useLive<RunRow[]>("runs");
  const runs = reply?.outcome === "ok" ? reply.value : [];
  return (
    <>
      <PageHeader title="Run" hint="A run goes on if you close this tab." />
      <Problems title="Runs cannot be exported to Langfuse" lines={traceStore.problems} />
      {job && job.type !== "init" && <JobPanel job={job} />}
      <RunForm suggestedName={runs[0] ? nameAfter(runs[0].name) : "run 1"} />
      {runs.length > 0 && (
        <Card title="Latest runs">
          <RunTable runs={runs.slice(0, 3)} />
        </Card>
      )}
    </>
  );
}
