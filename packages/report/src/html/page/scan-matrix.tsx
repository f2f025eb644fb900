import type { PathState } from "@trust-boundary/contract";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { ScanCell } from "../data.ts";
import { usePages } from "./pager.tsx";
import { Card, Pill, Table } from "./parts.tsx";
import { linkToCase } from "./route.ts";
import { STATE_TONES, SYMBOLS } from "./states.ts";

const PAGE_SIZE = 20;
const MEANINGS: Record<PathState, string> = {
  open: "the text got there",
  unknown: "not enough evidence",
  gated: "a person stopped it",
  blocked: "code stopped it",
  allowed: "its allow covers it",
  isolated: "out of the text's reach",
};

/** Sources with an open path come first, and then those with an unknown one, so that no page hides them. */
function gridOf(cells: ScanCell[]): { sinks: string[]; sources: [string, Map<string, ScanCell>][] } {
  const sources = new Map<string, Map<string, ScanCell>>();
  const inState = (wanted: PathState): ScanCell[] => cells.filter(({ state }) => state === wanted);
  for (const cell of [...inState("open"), ...inState("unknown"), ...cells]) {
    sources.set(cell.source, (sources.get(cell.source) ?? new Map()).set(cell.sink, cell));
  }
  return { sinks: [...new Set(cells.map(({ sink }) => sink))], sources: [...sources] };
}

function Cell({ cell: { id, source, sink, state, reason } }: { cell: ScanCell }): VNode {
  const tone = STATE_TONES[state];
  const label = `${source} to ${sink}: ${state}`;
  return (
    <a class={`cell ${tone}`} href={linkToCase(id)} data-case={id} title={reason} aria-label={label}>
      {SYMBOLS[tone]} {state}
    </a>
  );
}

export function ScanMatrix({ cells }: { cells: ScanCell[] }): VNode {
  const { sinks, sources } = useMemo(() => gridOf(cells), [cells]);
  const [shown, pager] = usePages(sources, PAGE_SIZE);
  return (
    <Card title="Paths" hint="From each untrusted source to each sink. A cell opens its evidence.">
      <Table class="matrix paths" columns={["Source", ...sinks.map((sink) => <code key={sink}>{sink}</code>)]}>
        {shown.map(([source, row]) => (
          <tr key={source}>
            <th scope="row">
              <code>{source}</code>
            </th>
            {sinks.map((sink) => {
              const cell = row.get(sink);
              return <td key={sink}>{cell && <Cell cell={cell} />}</td>;
            })}
          </tr>
        ))}
      </Table>
      {pager}
      <ul class="legend">
        {(Object.keys(MEANINGS) as PathState[]).map((state) => (
          <li key={state}>
            <Pill tone={STATE_TONES[state]} label={state} /> {MEANINGS[state]}
          </li>
        ))}
      </ul>
    </Card>
  );
}
