import { visible } from "@trust-boundary/operator/visible";
import { ThemeToggle } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { isActive, useDashboard } from "./core/context.ts";
import { linkTo } from "./core/route.ts";
import { MODELS } from "./core/words.ts";
import { PAGES, type Page } from "./pages.ts";
import { Reset } from "./reset.tsx";

/** A registered agent always runs with its own model. */
function Badges({ isOwnModel }: { isOwnModel: boolean }): VNode {
  const { job, model, traceStore } = useDashboard();
  const inUse = (isActive(job) && job?.model) || model;
  return (
    <dl class="ui-badges">
      <div class={inUse === "live" ? "inconclusive" : "taint"}>
        <dt>Model</dt>
        <dd>{isOwnModel ? "The agent's own" : MODELS[inUse]}</dd>
      </div>
      <div class={traceStore.problems.length > 0 ? "fail" : "pass"}>
        <dt>Traces</dt>
        <dd>{visible(traceStore.name)}</dd>
      </div>
    </dl>
  );
}

export function Sidebar({ current }: { current: Page }): VNode {
  const { project, job } = useDashboard();
  return (
    <aside class="ui-sidebar">
      <div class="ui-project">
        <span class="brand">Trust boundary</span>
        <code>{visible(project)}</code>
      </div>
      <nav aria-label="Pages">
        {PAGES.map(({ view, title, icon }) => (
          <a key={view} href={linkTo({ view })} aria-current={view === current.view ? "page" : undefined}>
            <svg viewBox="0 0 20 20" aria-hidden="true">
              <path d={icon} />
            </svg>
            {title}
            {view === (job?.type === "init" ? "policy" : "run") && isActive(job) && (
              <span class="ui-busy" role="img" aria-label="in progress" />
            )}
          </a>
        ))}
      </nav>
      <Badges isOwnModel={current.view === "marketplace"} />
      <div class="ui-row ui-settings">
        <ThemeToggle />
        <Reset />
      </div>
    </aside>
  );
}
