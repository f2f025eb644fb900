import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import type { AgentRunRow } from "../../api/views.ts";
import { Loaded, useLive } from "../core/fetched.tsx";
import { PageHeader, Problems } from "../core/parts.tsx";
import { timeOf } from "../core/words.ts";
import { ComplianceBanner } from "../result/banner.tsx";
import { DownloadButton } from "../result/download.tsx";
import { Report } from "../result/report-tab.tsx";

export const POLL_MS = 2000;

function Result({ run }: { run: AgentRunRow }): VNode {
  const { id, agent_id, version, image, state, runner, queued, compliance, problems, result } = run;
  const name = `${agent_id}@${version}`;
  return (
    <>
      <PageHeader title={name} hint={[state, runner, timeOf(queued), `run ${id}`].join(" · ")}>
        {result && <DownloadButton run={{ id: result.id, name }} />}
      </PageHeader>
      {state === "QUEUED" || state === "RUNNING" ? (
        <p class="card empty">{compliance.reasons.join(" ")}</p>
      ) : (
        <ComplianceBanner compliance={compliance} />
      )}
      <Problems lines={problems} />
      {result && <Report id={result.id} />}
      <small class="ui-under">
        The image is <code>{visible(image)}</code>.{" "}
        {result && (
          <>
            The evidence is in <code>{visible(result.folder)}</code>.
          </>
        )}
      </small>
    </>
  );
}

export function AgentResult({ id }: { id: string }): VNode {
  const reply = useLive<AgentRunRow>(`marketplace/runs/${encodeURIComponent(id)}`, POLL_MS);
  return <Loaded reply={reply}>{(run) => <Result run={run} />}</Loaded>;
}
