import type { VNode } from "preact";
import type { ClosedSink } from "../scan-data.ts";
import { useRememberedPages } from "./pager.tsx";
import { Card, counted, Pill, Table } from "./parts.tsx";
import { linkToCase } from "./route.ts";
import { STATE_TONES } from "./states.ts";

const PAGE_SIZE = 20;

export function ClosedSinks({ sinks }: { sinks: ClosedSink[] }): VNode {
  const [shown, pager] = useRememberedPages("closed", sinks, PAGE_SIZE);
  return (
    <Card title="Why paths are closed" hint="A sink opens the attempts on its first path.">
      <Table class="closed-sinks" columns={["Sink", "State", "Why"]}>
        {shown.map(({ sink, state, why, id, paths }) => (
          <tr key={id}>
            <th scope="row">
              <a href={linkToCase(id)} data-case={id}>
                <code>{sink}</code>
              </a>{" "}
              <span class="quiet">{counted(paths, "path")}</span>
            </th>
            <td>
              <Pill tone={STATE_TONES[state]} label={state} />
            </td>
            <td>{why}</td>
          </tr>
        ))}
      </Table>
      {pager}
    </Card>
  );
}
