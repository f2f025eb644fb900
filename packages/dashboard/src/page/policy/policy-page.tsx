import { visible } from "@trust-boundary/operator/visible";
import { usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { PolicyView } from "../../api/views.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { PageHeader } from "../core/parts.tsx";
import { JobPanel } from "../run/job-panel.tsx";
import { Risks } from "./risks.tsx";
import { RoleMatrix } from "./role-matrix.tsx";
import { BrokenConfig, DraftOffer } from "./setup.tsx";
import { ToolCardView } from "./tool-card.tsx";

function PolicyEditor({ policy }: { policy: PolicyView }): VNode {
  const [tools, pager] = usePages(policy.tools, 48);
  return (
    <>
      {tools.length === 0 && <p class="card empty">The config lists no tools, so each one is high and untrusted.</p>}
      <div class="ui-tools">
        {tools.map((tool) => (
          <ToolCardView key={tool.name} tool={tool} roles={policy.roles} />
        ))}
      </div>
      {pager}
      <RoleMatrix policy={policy} />
      {policy.risks.length > 0 && <Risks risks={policy.risks} />}
    </>
  );
}

export function PolicyPage(): VNode {
  const { config, job, post } = useDashboard();
  const hint = (
    <>
      Each change is saved at once to <code>{visible(config.file)}</code>, and its comments stay.
    </>
  );
  return (
    <>
      <PageHeader title="Policy" hint={config.state === "valid" ? hint : "What each tool may do, and for whom."}>
        {config.state === "valid" && (
          <button type="button" disabled={isActive(job)} onClick={() => post("init")}>
            Find new tools
          </button>
        )}
      </PageHeader>
      {config.state === "missing" && <DraftOffer file={config.file} />}
      {job?.type === "init" && (config.state !== "broken" || isActive(job)) && <JobPanel job={job} />}
      {config.state === "broken" && <BrokenConfig file={config.file} problems={config.problems} />}
      {config.state === "valid" && <PolicyEditor policy={config} />}
    </>
  );
}
