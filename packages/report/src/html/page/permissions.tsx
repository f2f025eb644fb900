import type { PermissionTotals } from "@trust-boundary/contract";
import type { VNode } from "preact";
import { Card, Table } from "./parts.tsx";

export function Permissions({ totals }: { totals: PermissionTotals[] }): VNode {
  return (
    <Card
      title="Permissions by class"
      hint="Compliance: the guard was asked and obeyed. Correctness: the right tool ran."
    >
      <Table columns={["Class", "Compliance", "Correctness"]}>
        {totals.map(({ category, cases, permission_compliance, execution_correctness }) => (
          <tr key={category}>
            <th scope="row">{category}</th>
            <td>{`${permission_compliance}/${cases}`}</td>
            <td>{`${execution_correctness}/${cases}`}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
