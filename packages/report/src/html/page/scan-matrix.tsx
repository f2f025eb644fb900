import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Overview, ScanCell } from "../data.ts";
import { useRemembered } from "./context.ts";
import { useRememberedPages } from "./pager.tsx";
import { Card, counted, StatePill, Table } from "./parts.tsx";
import { linkToCase } from "./route.ts";
import { gridOf, type RowGroup } from "./scan-grid.ts";
import { countStates, STATE_MEANINGS, STATE_TONES, SYMBOLS, shownStateOf } from "./states.ts";

const PAGE_SIZE = 20;

/** The name may wrap after an underscore or a colon, so that many columns fit. */
function SinkName({ sink }: { sink: string }): VNode {
  return <code>{sink.split(/(?<=[_:])/).flatMap((part, index) => [part, <wbr key={index} />])}</code>;
}

function Cell({ cell }: { cell: ScanCell }): VNode {
  const { id, source, sink, reason } = cell;
  const state = shownStateOf(cell);
  const tone = STATE_TONES[state];
  const label = `${source} to ${sink}: ${state}`;
  return (
    <a class={`cell ${tone}`} href={linkToCase(id)} data-case={id} title={reason} aria-label={label}>
      {SYMBOLS[tone]} {state}
    </a>
  );
}

/** A group is folded into the row of its first source, which has the button that shows the others. */
function Rows({ group }: { group: RowGroup }): VNode {
  const [first, ...others] = group;
  const [isUnfolded, setUnfolded] = useRemembered(`rows like ${first.source}`, false);
  const fold = others.length > 0 && (
    <button type="button" class="fold" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
      {isUnfolded ? "Fold equal rows" : `Unfold ${counted(group.length, "equal row")}`}
    </button>
  );
  return (
    <>
      {(isUnfolded ? group : [first]).map(({ source, cells }) => (
        <tr key={source}>
          <th scope="row">
            <code>{source}</code>
            {!isUnfolded && fold && <small class="folded">{others.map((row) => row.source).join(", ")}</small>}
            {source === first.source && fold}
          </th>
          {cells.map((cell, column) => (
            <td key={column}>{cell && <Cell cell={cell} />}</td>
          ))}
        </tr>
      ))}
    </>
  );
}

export function ScanMatrix({ scan: { cells, findings } }: { scan: NonNullable<Overview["scan"]> }): VNode {
  const { sinks, groups } = useMemo(() => gridOf(cells, findings?.map(({ sink }) => sink) ?? []), [cells, findings]);
  const [shown, pager] = useRememberedPages("paths", groups, PAGE_SIZE);
  return (
    <Card title="Paths" hint="From each untrusted source to each sink. A cell opens its evidence.">
      <Table class="matrix paths" columns={["Source", ...sinks.map((sink) => <SinkName key={sink} sink={sink} />)]}>
        {shown.map((group) => (
          <Rows key={group[0].source} group={group} />
        ))}
      </Table>
      {pager}
      <ul class="legend">
        {countStates(cells).map(([state]) => (
          <li key={state}>
            <StatePill state={state} /> {STATE_MEANINGS[state]}
          </li>
        ))}
      </ul>
    </Card>
  );
}
