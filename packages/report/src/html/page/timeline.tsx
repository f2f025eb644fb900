import type { VNode } from "preact";
import type { CaseDetail, TimedStep, Timeline, TimelineStep } from "../data.ts";
import { Card, counted } from "./parts.tsx";

type Findings = CaseDetail["findings"];

const LABELS: Partial<Record<TimelineStep["type"], string>> = {
  execution: "call",
  invalid_call: "invalid",
  model_failure: "model",
  interrupt: "review",
  connection: "network",
};
const TAINTS = { source: "untrusted text", exposed: "saw the text" };

function duration(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms >= 10 ? Math.round(ms) : ms.toFixed(1)} ms`;
}

function Bar({ start, end, span }: { start: number; end?: number; span: number }): VNode {
  const share = (ms: number): string => `${(100 * ms) / span}%`;
  return (
    <div class="gantt">
      <div class="track">
        <span
          class={end === undefined ? "bar point" : "bar"}
          style={{ left: share(start), width: end === undefined ? undefined : share(end - start) }}
        />
      </div>
      <small>
        at {duration(start)}
        {end !== undefined && `, took ${duration(end - start)}`}
      </small>
    </div>
  );
}

function Line({ moment, findings, span }: { moment: TimedStep; findings: Findings; span?: number }): VNode {
  const [{ type, name, note, text, taint }, event, start, end] = moment;
  const cited = findings.filter((finding) => finding.event === event);
  const mark = cited.some(({ offence }) => offence) ? "offence" : (taint ?? "");
  return (
    <li id={`event-${event}`} class={`step on-${type} ${mark}`} tabIndex={-1}>
      <span class="number" title={`Event ${event} of the trace`}>
        {event}
      </span>
      <span class="type">{LABELS[type] ?? type}</span>
      <div class="said">
        <b>{name}</b> {note && <span class="quiet">{note}</span>}{" "}
        {taint && <span class="tag taint">{TAINTS[taint]}</span>}{" "}
        {cited.map(({ code, tone }, index) => (
          <span class={`tag cited ${tone}`} key={index}>
            {code}
          </span>
        ))}
        {text && (
          <pre>
            {text[0]}
            {text[1] && <mark>{text[1]}</mark>}
            {text[2]}
          </pre>
        )}
      </div>
      {span !== undefined && start !== undefined && <Bar start={start} end={end} span={span} />}
    </li>
  );
}

export function RunTimeline(props: { timeline: Timeline; runs: number; findings: Findings }): VNode {
  const { number, note, moments, omitted } = props.timeline;
  const times = moments.flatMap(([, , start, end]) => end ?? start ?? []);
  const span = times.length > 0 ? Math.max(...times, 0.1) : undefined;
  const hints = [
    `Run ${number} of ${props.runs}: ${note}`,
    span !== undefined && `took ${duration(span)}`,
    omitted > 0 && `${counted(omitted, "event")} left out`,
  ];
  return (
    <Card title={props.runs > 1 ? `Timeline ${number}` : "Timeline"} hint={hints.filter(Boolean).join(" · ")}>
      <ol class={span === undefined ? "timeline" : "timeline timed"}>
        {moments.map((moment) => (
          <Line key={moment[1]} moment={moment} findings={props.findings} span={span} />
        ))}
      </ol>
    </Card>
  );
}
