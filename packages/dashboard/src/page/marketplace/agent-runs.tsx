import { visible } from "@trust-boundary/operator/visible";
import { Pill, Table } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { AgentRunRow } from "../../api/views.ts";
import { linkTo } from "../core/route.ts";
import { timeOf, toneOf } from "../core/words.ts";

/** A run that completed may have failed every case, so the state itself is never green. */
function State({ run: { state, compliance } }: { run: AgentRunRow }): VNode {
  if (state === "FAILED") return <Pill tone="error" label={state} />;
  return (
    <span class="ui-row">
      <span class="pill">{state}</span>
      {(state === "COMPLETED" || state === "PARTIAL") && (
        <Pill tone={toneOf(compliance)} label={compliance.isCompliant ? "COMPLIANT" : "ACTION REQUIRED"} />
      )}
      {compliance.isOutOfDate && <span class="tag">out of date</span>}
    </span>
  );
}

function casesOf({ result }: AgentRunRow): string {
  if (!result) return "";
  const { pass, fail, total } = result;
  return `${pass} pass, ${fail} fail, ${total - pass - fail} incomplete`;
}

export function AgentRuns({ runs }: { runs: AgentRunRow[] }): VNode {
  return (
    <Table class="ui-list" columns={["Agent", "State", "Cases", "Runner", "Queued"]}>
      {runs.map((run) => (
        <tr key={run.id}>
          <th scope="row" class="ui-wide">
            <a href={linkTo({ view: "marketplace", run: run.id })}>{visible(`${run.agent_id}@${run.version}`)}</a>
          </th>
          <td class="ui-wide">
            <State run={run} />
          </td>
          <td>{casesOf(run)}</td>
          <td>{run.runner}</td>
          <td class="quiet">{timeOf(run.queued)}</td>
        </tr>
      ))}
    </Table>
  );
}
