// A scan's findings: one card for each open sink.
import type { VNode } from "preact";
import type { FindingCard } from "../scan-data.ts";
import { useRemembered, useReport } from "./context.ts";
import { useRememberedPages } from "./pager.tsx";
import { Card, numeral } from "./parts.tsx";
import { linkToCase } from "./route.ts";

const PAGE_SIZE = 20;
const MAX_UNFOLDED_SOURCES = 4;
const STANDINGS = { accepted: "accepted risk", known: "known in the baseline" };

function Sources({ finding: { sink, paths, standing } }: { finding: FindingCard }): VNode {
  const [isUnfolded, setUnfolded] = useRemembered(`sources of ${sink}`, false);
  const canFold = paths.length > MAX_UNFOLDED_SOURCES;
  // A source that is not an accepted risk is the one to look at, so those are the last to be folded away.
  const ordered = paths.toSorted((a, b) => Number(a.isAccepted) - Number(b.isAccepted));
  const shown = canFold && !isUnfolded ? ordered.slice(0, MAX_UNFOLDED_SOURCES - 1) : ordered;
  return (
    <p class="sources">
      <span class="quiet">Reached from</span>
      {shown.map(({ source, id, isAccepted }) => (
        <a key={id} href={linkToCase(id)} data-case={id}>
          <code>{source}</code>
          {isAccepted && standing !== "accepted" && " (accepted)"}
        </a>
      ))}
      {canFold && (
        <button type="button" class="fold" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
          {isUnfolded ? "Show fewer" : `${numeral(paths.length - shown.length)} more`}
        </button>
      )}
    </p>
  );
}

function Finding({ finding }: { finding: FindingCard }): VNode {
  const { sink, severity, location, fix, lines, standing } = finding;
  const actions = useReport().findingActions?.(finding);
  return (
    <li class={`sink-finding ${standing === "accepted" ? "accepted" : "fail"}`}>
      <div class="about">
        <header>
          <span class={`severity ${severity}`}>{severity}</span>
          <h3>{sink}</h3>
          {standing && <span class="tag strong">{STANDINGS[standing]}</span>}
          {location && <code class="quiet">{location}</code>}
        </header>
        <Sources finding={finding} />
      </div>
      <div class="about">
        <p class="fix">{fix}</p>
        {lines && (
          <pre class="lines">
            <code>{lines}</code>
          </pre>
        )}
        {actions && <div class="actions">{actions}</div>}
      </div>
    </li>
  );
}

export function ScanFindings({ findings, guard }: { findings: FindingCard[]; guard?: string }): VNode {
  const [shown, pager] = useRememberedPages("findings", findings, PAGE_SIZE);
  return (
    <Card title="Findings" hint="One for each open sink, worst first. A source opens the run that shows it.">
      <ol>
        {shown.map((finding) => (
          <Finding key={finding.sink} finding={finding} />
        ))}
      </ol>
      {pager}
      {guard && (
        <div class="guard-lines">
          <p>
            Config lines close a path only once code enforces them. The guard does, when it is added like this. To ask a
            person, the graph needs a checkpointer.
          </p>
          <pre class="lines">
            <code>{guard}</code>
          </pre>
        </div>
      )}
    </Card>
  );
}
