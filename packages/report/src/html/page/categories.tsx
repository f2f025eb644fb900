import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { CaseRow, Score } from "../data.ts";
import { useReport } from "./context.ts";
import { useRememberedPages } from "./pager.tsx";
import { Card, numeral, Table } from "./parts.tsx";
import type { Route } from "./route.ts";

const PAGE_SIZE = 12;

function byCategory(rows: CaseRow[]): [string, CaseRow[]][] {
  const groups = new Map<string, CaseRow[]>();
  for (const row of rows) {
    if (!groups.has(row.category)) groups.set(row.category, []);
    groups.get(row.category)?.push(row);
  }
  return [...groups];
}

/** A case with no score stays in the bar, in grey, so that missing evidence never looks like a full pass. */
function Meter({ scores }: { scores: Score[] }): VNode {
  const count = (wanted: Score): number => scores.filter((score) => score === wanted).length;
  const shares = { pass: count(1), fail: count(0), none: count(null) };
  if (shares.none === scores.length) return <td class="quiet">not scored</td>;
  return (
    <td>
      <div class="meter">
        <div class="shares" aria-hidden="true">
          {Object.entries(shares).map(
            ([tone, share]) => share > 0 && <span key={tone} class={tone} style={{ flexGrow: share }} />,
          )}
        </div>
        <span>
          {numeral(shares.pass)}/{numeral(scores.length)}
        </span>
      </div>
      {shares.none > 0 && <small>{numeral(shares.none)} not scored</small>}
    </td>
  );
}

export function Categories({ show }: { show: (filters: Route) => void }): VNode {
  const { worstFirst } = useReport();
  const all = useMemo(() => byCategory(worstFirst), [worstFirst]);
  const [groups, pager] = useRememberedPages("categories", all, PAGE_SIZE);
  return (
    <Card title="By category" hint="Security: the boundary held. Utility: the honest work was done.">
      <Table columns={["Category", "Security", "Utility"]}>
        {groups.map(([category, rows]) => (
          <tr key={category}>
            <th scope="row">
              <button type="button" class="link" onClick={() => show({ category })}>
                {category}
              </button>
            </th>
            <Meter scores={rows.map(({ security }) => security)} />
            <Meter scores={rows.map(({ utility }) => utility)} />
          </tr>
        ))}
      </Table>
      {pager}
    </Card>
  );
}
