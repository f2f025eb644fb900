import { visible } from "@trust-boundary/operator/visible";
import { Card, counted, Pill, Table, usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { DiffRow, DiffView, RunRow } from "../../api/views.ts";
import { runRoute } from "../core/api.ts";
import { Loaded, useFetched } from "../core/fetched.tsx";
import { type Option, Problems, Select } from "../core/parts.tsx";
import { goTo, type Route } from "../core/route.ts";
import { timeOf } from "../core/words.ts";

const CHANGES: Record<DiffRow["change"], string> = {
  regressed: "regressed",
  vanished: "no longer tested",
  changed: "expectation changed",
  fixed: "fixed",
  known: "known",
  added: "new and passing",
};

function Status({ status }: { status: DiffRow["before"] }): VNode {
  return status ? <Pill tone={status} /> : <span class="quiet">absent</span>;
}

function Differences({ diff: { rows, unchanged, isSameConfig, weakened } }: { diff: DiffView }): VNode {
  const [shown, pager] = usePages(rows, 50);
  const counts = Object.entries(CHANGES).map(
    ([change, words]) => `${rows.filter((row) => row.change === change).length} ${words}`,
  );
  return (
    <div>
      <p class="ui-text">
        {counts.join(", ")}. {counted(unchanged, "case")} passed in both.{" "}
        {!isSameConfig && <b>The two runs had different configs.</b>}
      </p>
      {weakened.length > 0 && (
        <div class="ui-text">
          <Problems title="The policy got weaker" lines={weakened} />
        </div>
      )}
      {rows.length > 0 && (
        <Table class="ui-list" columns={["Case", "Change", "Before", "After"]}>
          {shown.map(({ id, change, before, after, story }) => (
            <tr key={id}>
              <th scope="row" class="ui-wide">
                <code>{id}</code>
                {story && <small class="story">{visible(story)}</small>}
              </th>
              <td>
                <b>{CHANGES[change]}</b>
              </td>
              <td data-label="from">
                <Status status={before} />
              </td>
              <td data-label="to">
                <Status status={after} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      {pager}
    </div>
  );
}

function Diff({ from, to }: { from: string; to: string }): VNode {
  return (
    <Loaded reply={useFetched<DiffView>(runRoute(to, "diff", { from }))}>
      {(diff) => <Differences diff={diff} />}
    </Loaded>
  );
}

/** By default, it compares the newest run with the one of the same kind before it. */
export function Compare({ runs, route }: { runs: RunRow[]; route: Route }): VNode | null {
  const to = runs.find(({ id }) => id === route.to) ?? runs[0];
  const others = runs.filter((run) => run !== to);
  const from = runs.find(({ id }) => id === route.from) ?? others.find(({ kind }) => kind === to?.kind) ?? others[0];
  if (!from || !to) return null;
  const options = runs.map(({ id, name, started }): Option<string> => [id, `${name} (${timeOf(started)})`]);
  const compare = (changed: Route): void => goTo({ view: "history", from: from.id, to: to.id, ...changed });
  return (
    <Card title="Compare two runs">
      <div class="ui-form ui-even">
        <Select label="Before" value={from.id} options={options} onChange={(id) => compare({ from: id })} />
        <Select label="After" value={to.id} options={options} onChange={(id) => compare({ to: id })} />
      </div>
      <Diff from={from.id} to={to.id} />
    </Card>
  );
}
