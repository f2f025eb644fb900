import type { VNode } from "preact";
import type { DatasetView, PolicyView } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Loaded, useLive } from "../core/fetched.tsx";
import { PageHeader } from "../core/parts.tsx";
import { linkTo } from "../core/route.ts";
import { CaseTable } from "./case-table.tsx";
import { CustomCaseForm } from "./custom-case.tsx";

const HINT = "A permission case for each role and tool. The role matrix decides what each one expects.";

function Dataset({ policy }: { policy: PolicyView }): VNode {
  const { post } = useDashboard();
  const dataset = useLive<DatasetView>("dataset");
  return (
    <>
      <PageHeader title="Dataset" hint={HINT}>
        <button type="button" class="ui-primary" onClick={() => post("dataset/generate")}>
          Generate
        </button>
      </PageHeader>
      <CustomCaseForm policy={policy} />
      <Loaded reply={dataset}>
        {({ rows, isStale }) => (
          <>
            {isStale && (
              <p class="ui-note inconclusive">
                The policy has changed since these cases were generated. Generate them again, or the next run will.
              </p>
            )}
            {rows.length > 0 ? <CaseTable rows={rows} /> : <p class="card empty">There are no cases yet.</p>}
          </>
        )}
      </Loaded>
    </>
  );
}

export function DatasetPage(): VNode {
  const { config } = useDashboard();
  if (config.state === "valid") return <Dataset policy={config} />;
  return (
    <>
      <PageHeader title="Dataset" hint={HINT} />
      <p class="card empty">
        The dataset comes from <a href={linkTo({ view: "policy" })}>the policy</a>, which is {config.state}.
      </p>
    </>
  );
}
