import type { Status } from "@trust-boundary/contract";
import type { VNode } from "preact";
import type { Overview } from "../data.ts";
import { useReport } from "./context.ts";
import { counted, Facts, numeral } from "./parts.tsx";
import { linkToCase, type Route } from "./route.ts";
import { STATUSES, SYMBOLS } from "./states.ts";

/** A baseline changes the exit code, but a known failure is still a failure. */
function verdict(overview: Overview): [tone: Status, headline: string] {
  const { summary, scan } = overview;
  const { total, pass, fail } = summary;
  const all = counted(total, scan ? "path" : "case");
  if (total === 0) return ["inconclusive", "Nothing was tested"];
  if (scan?.note) return ["inconclusive", "No action was tested"];
  if (fail > 0) return ["fail", `${numeral(fail)} of ${all} ${scan ? `${fail === 1 ? "is" : "are"} open` : "failed"}`];
  if (pass < total) return ["inconclusive", `${numeral(total - pass)} of ${all} could not be settled`];
  return ["pass", scan ? `No path is open, out of ${numeral(total)}` : `${total > 1 ? "All " : ""}${all} passed`];
}

export function Banner({ show }: { show: (filters: Route) => void }): VNode {
  const { overview, worstFirst } = useReport();
  const { summary, scan, baseline } = overview;
  const [tone, headline] = verdict(overview);
  const worst = worstFirst[0];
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
          {worst && worst.status !== "pass" && (
            <p>
              {worst.story} <a href={linkToCase(worst.id)}>See how</a>
            </p>
          )}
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
        {STATUSES.map((status) => (
          <button type="button" key={status} class={summary[status] ? status : "none"} onClick={() => show({ status })}>
            <b>{numeral(summary[status])}</b> {status}
          </button>
        ))}
      </div>
      <div class="shares" aria-hidden="true">
        {STATUSES.filter((status) => summary[status] > 0).map((status) => (
          <span key={status} class={status} style={{ flexGrow: summary[status] }} />
        ))}
      </div>
    </section>
  );
}
