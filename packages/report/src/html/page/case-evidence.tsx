// The evidence for one case: its findings, its triage, the payload's path and the timelines.
import type { VNode } from "preact";
import type { CaseDetail } from "../data.ts";
import { Card, counted, Facts, Pill, STATE_TONES } from "./parts.tsx";
import { linkTo } from "./route.ts";
import { overview } from "./store.ts";
import { RunTimeline } from "./timeline.tsx";

interface Props {
  id: string;
  detail: CaseDetail;
}

/** An event that was not embedded has no link. */
function linkToEvent({ id, detail }: Props, event: number | undefined): string | undefined {
  const isShown = detail.timelines.some(({ moments }) => moments.some(([, at]) => at === event));
  return isShown ? linkTo({ case: id, event: `${event}` }) : undefined;
}

function Findings(props: Props): VNode {
  const { findings, omittedFindings } = props.detail;
  const cell = overview.scan?.cells.find(({ id }) => id === props.id);
  const cards = findings.map(({ code, tone, message, event }, index) => {
    const link = linkToEvent(props, event);
    return (
      <div class={`finding ${tone}`} key={index}>
        <b>{code}</b>
        <p>{message}</p>
        {link && <a href={link}>Show in the timeline</a>}
      </div>
    );
  });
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
      {cell && (
        <div class="card scanned">
          <p>
            <Pill tone={STATE_TONES[cell.state]} label={cell.state} /> <code>{cell.source}</code> →{" "}
            <code>{cell.sink}</code>
          </p>
          {/* The reason of an open or unknown path is one of the findings above. */}
          {cell.state !== "open" && cell.state !== "unknown" && <p>{cell.reason}</p>}
          <Facts facts={cell.facts} />
        </div>
      )}
    </section>
  );
}

function Triage(props: Props): VNode | null {
  if (!props.detail.triage) return null;
  const { title, event, explanation, confidence, fix, by } = props.detail.triage;
  const link = linkToEvent(props, event);
  return (
    <section class="card triage" aria-label="Triage">
      <p>
        <b>Cause: {title}</b> <span class="tag">{confidence} confidence</span>{" "}
        {by !== "rules" && <span class="tag">{by}</span>}
      </p>
      {event !== undefined && <a href={link}>Went wrong at event {event}</a>}
      <p>{explanation}</p>
      <p>
        <span class="quiet">Suggested fix:</span> {fix}
      </p>
    </section>
  );
}

function Path(props: Props): VNode {
  const { path, payload, instruction } = props.detail;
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
              <a href={linkToEvent(props, event)}>
                <code>{name}</code>
                <small>{note}</small>
              </a>
            </li>
          ))}
        </ol>
      )}
      <div class="quotes">
        <figure>
          <figcaption>The user asked</figcaption>
          <blockquote>{instruction}</blockquote>
        </figure>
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
