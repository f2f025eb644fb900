import { visible } from "@trust-boundary/operator/visible";
import { Card, counted, usePages } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunDetail, Settlement } from "../../api/views.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { onSingleClick } from "../core/parts.tsx";
import { SavedNote } from "./saved-note.tsx";
import { useRunAgain } from "./use-run-again.ts";

const MAX_TITLES = 6;

type Props = { run: RunDetail; settlement: Settlement };

function SettleButton({ run, settlement }: Props): VNode {
  const { edit, job } = useDashboard();
  const runAgain = useRunAgain(run);
  const [isAsking, setAsking] = useState(false);
  if (settlement.how === "by hand") return <p class="quiet">{visible(settlement.why)}</p>;
  if (settlement.how === "settings")
    return (
      <button type="button" disabled={isActive(job)} onClick={() => runAgain(settlement.settings)}>
        Scan again with this flag
      </button>
    );
  if (settlement.isApplied) return <SavedNote run={run} text="The config now has this line." />;
  const { endsTesting, path } = settlement;
  const apply = (): void =>
    endsTesting && !isAsking ? setAsking(true) : void edit({ type: "settle", run: run.id, path });
  const label = endsTesting ? "Stop testing this…" : "Apply this line to the config";
  return (
    <>
      {settlement.runsRealCode && <p class="ui-warning">With this line, a scan runs that tool's own code.</p>}
      {endsTesting && (
        <p class="ui-warning">
          <b>This line ends testing.</b> It mends nothing: later scans take your word for it, and can pass while the
          path is open.
        </p>
      )}
      <button
        type="button"
        class={isAsking ? "ui-primary fail" : undefined}
        onClick={onSingleClick(apply)}
        onBlur={() => setAsking(false)}
      >
        {isAsking ? "Really stop testing this" : label}
      </button>
    </>
  );
}

export function SettleAction(props: Props): VNode {
  const { line, hint } = props.settlement;
  return (
    <div class="ui-settle">
      {hint && <p>{hint}</p>}
      {line !== undefined && <pre>{visible(line)}</pre>}
      <SettleButton {...props} />
    </div>
  );
}

/** Paths with the same reason and line are shown once. */
export function UnknownTab({ run }: { run: RunDetail }): VNode {
  const groups = new Map<string, { settlement: Settlement; titles: string[] }>();
  for (const settlement of run.settlements) {
    const key = JSON.stringify([settlement.reason, settlement.line]);
    if (!groups.has(key)) groups.set(key, { settlement, titles: [] });
    groups.get(key)?.titles.push(settlement.title);
  }
  const [shown, pager] = usePages([...groups.values()], 20);
  return (
    <Card
      title="Unknown paths"
      hint="Nothing got through, but the runs do not show that nothing can. Read what a line asserts before you apply it."
    >
      <ul>
        {shown.map(({ settlement, titles }) => (
          <li key={settlement.path} class="ui-unknown">
            <h3>
              {visible(titles.slice(0, MAX_TITLES).join(", "))}
              {titles.length > MAX_TITLES && `, and ${counted(titles.length - MAX_TITLES, "more path")}`}
            </h3>
            <p>{visible(settlement.reason)}</p>
            <SettleAction run={run} settlement={settlement} />
          </li>
        ))}
      </ul>
      {pager}
    </Card>
  );
}
