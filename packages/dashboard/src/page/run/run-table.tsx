import { visible } from "@trust-boundary/operator/visible";
import { Pill, Table, usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { RunRow } from "../../api/views.ts";
import { linkTo } from "../core/route.ts";
import { durationOf, KINDS, timeOf, toneOf } from "../core/words.ts";

function Outcome({ run: { state, total, compliance, export: exported } }: { run: RunRow }): VNode {
  const { isCompliant, acceptedPaths, isOutOfDate } = compliance;
  const notes = [
    state === "finished" && total === undefined && "does not verify",
    acceptedPaths > 0 && "accepted risks",
    isOutOfDate && "out of date",
    exported?.state === "failed" && "export failed",
  ].filter((note) => note !== false);
  return (
    <span class="ui-row">
      {state === "running" && <span class="pill">running</span>}
      {state !== "running" && state !== "finished" && (
        <Pill tone={state === "failed" ? "error" : "inconclusive"} label={state} />
      )}
      {state === "finished" && <Pill tone={toneOf(compliance)} label={isCompliant ? "COMPLIANT" : "ACTION REQUIRED"} />}
      {notes.map((note) => (
        <span key={note} class="tag">
          {note}
        </span>
      ))}
    </span>
  );
}

export function RunTable({ runs }: { runs: RunRow[] }): VNode {
  const [shown, pager] = usePages(runs, 25);
  return (
    <>
      <Table class="ui-list" columns={["Name", "Outcome", "Kind", "Passed", "Started", "Took"]}>
        {shown.map((run) => (
          <tr key={run.id}>
            <th scope="row" class="ui-wide">
              <a href={linkTo({ view: "history", run: run.id })}>{visible(run.name)}</a>
            </th>
            <td class="ui-wide">
              <Outcome run={run} />
            </td>
            <td>{KINDS[run.kind]}</td>
            <td data-label="passed">{run.total !== undefined && `${run.passed} of ${run.total}`}</td>
            <td class="quiet">{timeOf(run.started)}</td>
            <td class="quiet">{run.seconds !== undefined && durationOf(run.seconds * 1000)}</td>
          </tr>
        ))}
      </Table>
      {pager}
    </>
  );
}
