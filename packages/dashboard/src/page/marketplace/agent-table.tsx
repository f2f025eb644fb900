import { visible } from "@trust-boundary/operator/visible";
import { counted, Table, usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AgentRow } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { onSingleClick } from "../core/parts.tsx";

function Agent({ agent, onQueued }: { agent: AgentRow; onQueued(): void }): VNode {
  const { agent_id, display_name, description, versions } = agent;
  const { post } = useDashboard();
  const [chosen, choose] = useState<string>();
  const { version = "", image = "" } = versions.find((each) => each.version === chosen) ?? versions[0] ?? {};
  return (
    <tr>
      <th scope="row" class="ui-wide">
        {visible(display_name)}
        <small class="ui-under">
          <code>{visible(agent_id)}</code> {visible(description.slice(0, 300))}
        </small>
      </th>
      <td>
        <select
          class="ui-version"
          aria-label={`Version of ${agent_id}`}
          value={version}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {versions.map((each) => (
            <option key={each.version} value={each.version}>
              {visible(each.version)}
            </option>
          ))}
        </select>{" "}
        <span class="quiet">{counted(versions.length, "version")}</span>
      </td>
      <td>
        <code title={image}>{image.slice(image.lastIndexOf("@") + 1).slice(0, 19)}</code>
      </td>
      <td>
        <button
          type="button"
          class="ui-primary"
          aria-label={`Run ${agent_id}`}
          onClick={onSingleClick(() => void post("marketplace/runs", { agent_id, version }).then(onQueued))}
        >
          Run
        </button>
      </td>
    </tr>
  );
}

export function AgentTable({ agents, onQueued }: { agents: AgentRow[]; onQueued(): void }): VNode {
  const [shown, pager] = usePages(agents, 25);
  return (
    <>
      <Table class="ui-list" columns={["Agent", "Version", "Digest", "Action"]}>
        {shown.map((agent) => (
          <Agent key={agent.agent_id} agent={agent} onQueued={onQueued} />
        ))}
      </Table>
      {pager}
    </>
  );
}
