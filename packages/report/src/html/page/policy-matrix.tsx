import type { VNode } from "preact";
import { useReport } from "./context.ts";
import { useRememberedPages } from "./pager.tsx";
import { Card, Facts, Table } from "./parts.tsx";

const PAGE_SIZE = 15;

export function PolicyMatrix(): VNode {
  const { roles, tools, facts } = useReport().overview.policy;
  const [shown, pager] = useRememberedPages("policy", tools, PAGE_SIZE);
  return (
    <Card title="Policy" hint="A high tool may run only if the task or its allow covers the call.">
      {tools.length === 0 ? (
        <p class="empty">The config lists no tools, so every tool is high and untrusted.</p>
      ) : (
        <Table class="matrix" columns={["Tool", ...(roles.length > 0 ? roles : ["Anyone (no roles)"])]}>
          {shown.map(({ name, high, untrusted, approval, allow, permitted }) => (
            <tr key={name}>
              <th scope="row">
                <code>{name}</code> <span class={high ? "tag strong" : "tag"}>{high ? "high" : "low"}</span>{" "}
                {untrusted && <span class="tag taint">untrusted</span>} {approval && <span class="tag">approval</span>}{" "}
                {allow && (
                  <details>
                    <summary class="tag">allow</summary>
                    <pre>{allow}</pre>
                  </details>
                )}
              </th>
              {(roles.length > 0 ? permitted : [true]).map((may, index) => (
                <td key={roles[index]}>
                  <span class={may ? "may" : "may not"} role="img" aria-label={may ? "permitted" : "denied"} />
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
      {pager}
      <Facts facts={facts} />
    </Card>
  );
}
