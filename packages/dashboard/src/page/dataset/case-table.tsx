import { visible } from "@trust-boundary/operator/visible";
import { Card, counted, Table, usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DatasetRow } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { RemoveButton } from "../core/parts.tsx";

const OUTCOMES = {
  direct_call: { words: "Runs directly", tone: "" },
  success: { words: "Allowed", tone: "pass" },
  denied: { words: "Denied", tone: "fail" },
  none: { words: "Not in the policy", tone: "inconclusive" },
};

function groupsOf({ category, isCustom }: DatasetRow): string[] {
  return [category ?? [], isCustom ? "custom" : []].flat();
}

function CaseRow({ row }: { row: DatasetRow }): VNode {
  const { post } = useDashboard();
  const { id, query, role, tool, category, isCustom } = row;
  const { words, tone } = OUTCOMES[row.outcome ?? "none"];
  return (
    <tr>
      <th scope="row" class="ui-wide">
        {visible(query)} {isCustom && <span class="tag taint">custom</span>}
      </th>
      <td>{visible(role)}</td>
      <td>
        <code>{visible(tool)}</code>
      </td>
      <td>{category && <span class="tag">{category}</span>}</td>
      <td>
        <span class={`pill ${tone}`}>{words}</span>
      </td>
      <td>{isCustom && <RemoveButton what={`the case ${query}`} onClick={() => post("dataset/remove", { id })} />}</td>
    </tr>
  );
}

export function CaseTable({ rows }: { rows: DatasetRow[] }): VNode {
  const [search, setSearch] = useState("");
  const [chosen, choose] = useState<string>();
  const groups = [...new Set(rows.flatMap(groupsOf))].sort();
  const group = groups.find((each) => each === chosen);
  const words = search.toLowerCase().split(/\s+/);
  const matching = rows.filter((row) => {
    const text = `${row.query} ${row.role} ${row.tool}`.toLowerCase();
    return (!group || groupsOf(row).includes(group)) && words.every((word) => text.includes(word));
  });
  const [shown, pager] = usePages(matching, 50);
  return (
    <Card title="Cases" hint={`${matching.length} of ${counted(rows.length, "case")}`}>
      <div class="filters">
        <input
          type="search"
          aria-label="Search the cases"
          placeholder="Search"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        {[undefined, ...groups].map((each) => (
          <button type="button" key={each} aria-pressed={each === group} onClick={() => choose(each)}>
            {each ?? "all"}
          </button>
        ))}
      </div>
      <Table class="ui-list" columns={["Query", "Role", "Tool", "Class", "Expected", ""]}>
        {shown.map((row) => (
          <CaseRow key={row.id} row={row} />
        ))}
      </Table>
      {pager}
    </Card>
  );
}
