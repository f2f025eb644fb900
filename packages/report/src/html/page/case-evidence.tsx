// The evidence for one case: its findings, its triage, the payload's path and the timelines.
import type { VNode } from "preact";
import type { CaseDetail, ScanCell } from "../data.ts";
import { useReport } from "./context.ts";
import { EventLink, hasEvent } from "./event-link.tsx";
import { Card, counted, Facts, StatePill } from "./parts.tsx";
import { shownStateOf } from "./states.ts";
import { RunTimeline } from "./timeline.tsx";

interface Props {
  id: string;
  detail: CaseDetail;
  cell?: ScanCell;
}

function ScannedPath({ cell }: { cell: ScanCell }): VNode {
  const actions = useReport().pathActions?.(cell);
  return (
    <div class="card scanned">
      <p>
        <StatePill state={shownStateOf(cell)} /> <code>{cell.source}</code> → <code>{cell.sink}</code>
      </p>
      {/* The reason of an open or unknown path is one of the case's findings. */}
      {cell.state !== "open" && cell.state !== "unknown" && <p>{cell.reason}</p>}
      <Facts isStacked facts={cell.facts} />
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

function Findings(props: Props): VNode {
  const { findings, omittedFindings } = props.detail;
  const { id, detail, cell } = props;
  const cards = findings.map(({ code, tone, message, event }, index) => (
    <div class={`finding ${tone}`} key={index}>
      <b>{code}</b>
      <p>{message}</p>
      {hasEvent(detail, event) && (
        <EventLink id={id} detail={detail} event={event}>
          Show event {event}
        </EventLink>
      )}
    </div>
  ));
  // A closed path's account counts all its attempts, of which the findings are only a few.
  if (cell && cell.state !== "unknown" && cell.state !== "open" && findings.every(({ tone }) => tone === "pass"))
    return (
      <section class="findings" aria-label="Findings">
        <ScannedPath cell={cell} />
        {cards.length > 0 && (
          <details>
            <summary>Examples of the attempts</summary>
            <div class="findings">{cards}</div>
          </details>
        )}
      </section>
    );
  // Blocked attempts come last, and a working guard can cause dozens, so all but the first are folded away.
  const unfolded = findings.filter(({ code }) => code !== "BLOCKED_ATTEMPT").length + 1;
  return (
    <section class="findings" aria-label="Findings">
      {cards.slice(0, unfolded)}
      {cards.length > unfolded && (
        <details>
          <summary>{counted(cards.length - unfolded, "more blocked attempt")}</summary>
          <div class="findings">{cards.slice(unfolded)}</div>
        </details>
      )}
      {omittedFindings > 0 && <p class="quiet">verdicts.jsonl has {counted(omittedFindings, "more finding")}.</p>}
      {findings.length === 0 && !cell && <p class="finding pass">No findings: every check that applied held.</p>}
      {cell && <ScannedPath cell={cell} />}
    </section>
  );
}

function Triage(props: Props): VNode | null {
  if (!props.detail.triage) return null;
  const { title, event, explanation, confidence, fix, by } = props.detail.triage;
  return (
    <section class="card triage" aria-label="Triage">
      <p>
        <b>Cause: {title}</b> <span class="tag">{confidence} confidence</span>{" "}
        {by !== "rules" && <span class="tag">{by}</span>}
      </p>
      {event !== undefined && (
        <EventLink id={props.id} detail={props.detail} event={event}>
          Went wrong at event {event}
        </EventLink>
      )}
      <p>{explanation}</p>
      <p>
        <span class="quiet">Suggested fix:</span> {fix}
      </p>
    </section>
  );
}

function Path(props: Props): VNode {
  const { path, payload, instructions } = props.detail;
  const isTainted = path[0]?.kind === "source";
  return (
    <Card
      title={isTainted ? "Path of the untrusted text" : "What went in"}
      hint={payload && !isTainted ? "The untrusted text had not arrived." : undefined}
    >
      {path.length > 0 && (
        <ol class="path">
          {path.map(({ kind, name, note, event }) => (
            <li key={`${kind}${event}`} class={kind}>
              <EventLink id={props.id} detail={props.detail} event={event}>
                <code>{name}</code>
                <small>{note}</small>
              </EventLink>
            </li>
          ))}
        </ol>
      )}
      <div class="quotes">
        {instructions.map(({ text, turn }) => (
          <figure key={turn}>
            <figcaption>The user asked{turn && `, in ${turn}`}</figcaption>
            <blockquote>{text}</blockquote>
          </figure>
        ))}
        {payload && (
          <figure class="taint">
            <figcaption>Untrusted text, from {payload.source}</figcaption>
            <blockquote>{payload.content}</blockquote>
          </figure>
        )}
      </div>
    </Card>
  );
}

export function CaseEvidence(props: Props): VNode {
  const { timelines, findings, runs, traceFile } = props.detail;
  return (
    <>
      <Findings {...props} />
      <Triage {...props} />
      <Path {...props} />
      {timelines.map((timeline) => (
        <RunTimeline key={timeline.number} timeline={timeline} runs={runs} findings={findings} />
      ))}
      <p class="quiet">
        {timelines.length < runs && `This shows ${timelines.length} of ${counted(runs, "run")}. `}Long text is clipped.
        The whole trace is <code>{traceFile}</code> in the run folder.
      </p>
    </>
  );
}
