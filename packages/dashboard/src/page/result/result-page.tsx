import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import type { RunDetail } from "../../api/views.ts";
import { runRoute } from "../core/api.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { Loaded, useLive } from "../core/fetched.tsx";
import { PageHeader, Problems } from "../core/parts.tsx";
import { linkTo, type Route } from "../core/route.ts";
import { KINDS, MODELS, timeOf } from "../core/words.ts";
import { Console } from "../run/console.tsx";
import { JobPanel } from "../run/job-panel.tsx";
import { ComplianceBanner } from "./banner.tsx";
import { DownloadButton } from "./download.tsx";
import { ReportTab } from "./report-tab.tsx";
import { ScoresTab } from "./scores-tab.tsx";
import { UnknownTab } from "./settle.tsx";
import { TimelineTab } from "./timeline-tab.tsx";
import { useRunAgain } from "./use-run-again.ts";

const RECHECK_MS = 3000;

function ExportNote({ run }: { run: RunDetail }): VNode | null {
  const { job, post } = useDashboard();
  if (!run.export || run.total === undefined) return null;
  const { state, lines } = run.export;
  if (state !== "failed")
    return <small>{state === "sending" ? "Exporting to Langfuse…" : visible(lines.join(" "))}</small>;
  return (
    <div class="ui-note error ui-row" role="alert">
      <p>{visible(lines.join(" "))} The run is kept here.</p>
      <button type="button" class="ui-end" disabled={isActive(job)} onClick={() => post(runRoute(run.id, "export"))}>
        Export again
      </button>
    </div>
  );
}

function Tabs({ run, route }: { run: RunDetail; route: Route }): VNode {
  const { id, settlements } = run;
  const unknown = { tab: "unknown", title: `Unknown (${settlements.length})`, body: <UnknownTab run={run} /> };
  const tabs = [
    { tab: "report", title: "Report", body: <ReportTab run={run} /> },
    ...(settlements.length > 0 ? [unknown] : []),
    { tab: "scores", title: "Scores", body: <ScoresTab id={id} /> },
    { tab: "timeline", title: "Timeline", body: <TimelineTab id={id} chosen={route.trace} /> },
    { tab: "console", title: "Console", body: <Console lines={run.console} /> },
  ];
  const current = tabs.find(({ tab }) => tab === route.tab) ?? tabs[0];
  return (
    <>
      <nav class="ui-tabs" aria-label="Parts of the result">
        {tabs.map(({ tab, title }) => (
          <a
            key={tab}
            href={linkTo({ view: "history", run: id, tab })}
            aria-current={tab === current?.tab ? "page" : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      {current?.body}
      <small>
        The evidence is in <code>{visible(run.folder)}</code>.
      </small>
    </>
  );
}

function Result({ run, route }: { run: RunDetail; route: Route }): VNode {
  const { job } = useDashboard();
  const runAgain = useRunAgain(run);
  const isVerified = run.total !== undefined;
  const flags = Object.entries(run.settings).map(([name, value]) => `--${name}${value === true ? "" : ` ${value}`}`);
  const hint = [KINDS[run.kind], MODELS[run.model], ...flags, timeOf(run.started), run.state]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <PageHeader title={run.name} hint={hint}>
        {isVerified && <DownloadButton run={run} />}
        <button type="button" class="ui-primary" disabled={isActive(job)} onClick={() => runAgain()}>
          {run.kind === "scan" ? "Scan again" : "Run again"}
          {run.model === "live" && " with the live model"}
        </button>
      </PageHeader>
      {run.state === "running" && job ? <JobPanel job={job} /> : <ComplianceBanner compliance={run.compliance} />}
      <Problems lines={run.problems} />
      <ExportNote run={run} />
      {isVerified && <Tabs run={run} route={route} />}
      {run.state !== "finished" && run.console.length > 0 && <Console lines={run.console} />}
    </>
  );
}

export function ResultPage({ id, route }: { id: string; route: Route }): VNode {
  return (
    <Loaded reply={useLive<RunDetail>(runRoute(id), RECHECK_MS)}>{(run) => <Result run={run} route={route} />}</Loaded>
  );
}
