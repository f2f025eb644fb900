import type { VNode } from "preact";
import type { AcceptedRiskRow } from "../scan-data.ts";
import { Card, Pill, Table } from "./parts.tsx";

function Standing({ status }: Pick<AcceptedRiskRow, "status">): VNode {
  if (status === "unused") return <span class="tag">unused</span>;
  return <Pill tone={status === "expired" ? "fail" : "accepted"} label={status} />;
}

export function AcceptedRisks({ risks }: { risks: AcceptedRiskRow[] }): VNode {
  return (
    <Card
      title="Accepted risks"
      hint="An accepted path is still open. It does not fail the scan until its date has passed."
    >
      <Table class="risks" columns={["Sink", "Status", "Until", "Source", "Owner", "Reason"]}>
        {risks.map(({ sink, source, reason, owner, until, status }, index) => (
          <tr key={index}>
            <th scope="row">
              <code>{sink}</code>
            </th>
            <td>
              <Standing status={status} />
            </td>
            <td class="date">{until}</td>
            <td>{source === undefined ? <span class="quiet">any</span> : <code>{source}</code>}</td>
            <td>{owner}</td>
            <td class="reason">{reason}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
