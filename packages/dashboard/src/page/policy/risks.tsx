import { visible } from "@trust-boundary/operator/visible";
import { Card, Pill, Table } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { PolicyView } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { RemoveButton } from "../core/parts.tsx";

export function Risks({ risks }: Pick<PolicyView, "risks">): VNode {
  const { edit } = useDashboard();
  return (
    <Card title="Accepted risks" hint="These paths stay open, and fail no scan until their date has passed.">
      <Table class="ui-list" columns={["Path", "Reason", "Owner", "Until", ""]}>
        {risks.map(({ sink, source, reason, owner, until, isExpired }, index) => (
          <tr key={index}>
            <th scope="row">
              <code>{visible(`${source ?? "every source"} → ${sink}`)}</code>
            </th>
            <td class="ui-wide">{visible(reason)}</td>
            <td>{visible(owner)}</td>
            <td>
              <Pill tone={isExpired ? "fail" : "accepted"} label={visible(isExpired ? `expired ${until}` : until)} />
            </td>
            <td>
              <RemoveButton
                what={`the accepted risk for ${sink}`}
                onClick={() => edit({ type: "remove-risk", risk: { sink, source, owner, reason, until } })}
              />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
