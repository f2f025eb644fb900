import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Overview } from "../data.ts";
import { useReport } from "./context.ts";
import { headlineOf } from "./headline.ts";
import { counted, Facts, numeral } from "./parts.tsx";
import { linkToCase, type Route } from "./route.ts";
import { countStates, STATE_TONES, STATUSES, SYMBOLS, type Tone } from "./states.ts";

/** A scan counts its paths by state, and a run its cases by status. */
function totalsOf({ scan, summary }: Overview): { status: string; tone: Tone; count: number }[] {
  if (!scan) return STATUSES.map((status) => ({ status, tone: status, count: summary[status] }));
  return countStates(scan.cells).map(([status, count]) => ({ status, tone: STATE_TONES[status], count }));
}

function SeeHow({ id }: { id: string }): VNode {
  return (
    <a href={linkToCase(id)} data-case={id}>
      See how
    </a>
  );
}

/** Tells the worst finding that is not an accepted risk, or else the story of the worst case. */
function Worst(): VNode | null {
  const { overview, worstFirst } = useReport();
  const finding = overview.scan?.findings?.find(({ standing }) => standing !== "accepted");
  const [path, ...others] = finding?.paths.filter(({ isAccepted }) => !isAccepted) ?? [];
  if (finding && path)
    return (
      <p>
        The worst is <code>{finding.sink}</code> ({finding.severity}). Untrusted text reaches it from{" "}
        <code>{path.source}</code>
        {others.length > 0 && ` and ${counted(others.length, "other source")}`}. <SeeHow id={path.id} />
      </p>
    );
  const [worst] = worstFirst;
  if (worst?.cell?.isAccepted)
    return <p>Every open path is an accepted risk. Untrusted text can still take each one.</p>;
  if (!worst || (worst.status === "pass" && worst.cell?.state !== "unknown")) return null;
  return (
    <p>
      {worst.story ?? worst.cell?.reason} <SeeHow id={worst.id} />
    </p>
  );
}

function Weakened({ changes }: { changes: string[] }): VNode {
  return (
    <>
      <p>
        <b>The policy got weaker since the baseline, which fails the scan:</b>
      </p>
      <ul class="weakened">
        {changes.map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ul>
    </>
  );
}

export function Banner({ show }: { show: (filters: Route) => void }): VNode {
  const { overview } = useReport();
  const { summary, scan, baseline, weakened = [] } = overview;
  const [tone, headline] = useMemo(() => headlineOf(overview), [overview]);
  const totals = totalsOf(overview);
  return (
    <section class={`banner ${tone}`} aria-label="Verdict">
      <div class="verdict">
        <span class="sign" aria-hidden="true">
          {SYMBOLS[tone]}
        </span>
        <div>
          <h1>{headline}</h1>
          {summary.shard && (
            <p>
              This is only shard {summary.shard.index} of {summary.shard.count}, of a run of{" "}
              {counted(summary.shard.cases, "case")}.
            </p>
          )}
          {scan?.note && <p>{scan.note}</p>}
          <Worst />
          {weakened.length > 0 && <Weakened changes={weakened} />}
          {overview.figures.length > 0 && <Facts facts={overview.figures} />}
          {baseline && (
            <p class="baseline">
              Against the baseline:
              {(["regressed", "known", "fixed"] as const).map((status) => (
                <button type="button" key={status} onClick={() => show({ status })}>
                  {numeral(baseline[status])} {status}
                </button>
              ))}
              {numeral(baseline.vanished)} vanished
            </p>
          )}
        </div>
      </div>
      <div class="totals">
        {totals.map(({ status, tone, count }) => (
          <button type="button" key={status} class={count ? tone : "none"} onClick={() => show({ status })}>
            <b>{numeral(count)}</b> {status}
            {scan && (count === 1 ? " path" : " paths")}
          </button>
        ))}
      </div>
      <div class="shares" aria-hidden="true">
        {totals.map(
          ({ status, tone, count }) => count > 0 && <span key={status} class={tone} style={{ flexGrow: count }} />,
        )}
      </div>
    </section>
  );
}
