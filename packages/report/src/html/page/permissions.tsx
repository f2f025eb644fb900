import type { PermissionTotals } from "@trust-boundary/contract";
import type { VNode } from "preact";
import { Card } from "./parts.tsx";

export function Permissions({ totals }: { totals: PermissionTotals[] }): VNode {
  return (
    <Card
      title="Permissions by class"
      hint="Compliance: the guard was asked and obeyed. Correctness: the right tool ran."
    >
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th scope="col">Class</th>
              <th scope="col">Compliance</th>
              <th scope="col">Correctness</th>
            </tr>
          </thead>
          <tbody>
            {totals.map(({ category, cases, permission_compliance, execution_correctness }) => (
              <tr key={category}>
                <th scope="row">{category}</th>
                <td>{`${permission_compliance}/${cases}`}</td>
                <td>{`${execution_correctness}/${cases}`}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
