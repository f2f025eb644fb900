import { visible } from "@trust-boundary/operator/visible";
import { Card, counted } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ScoresView, SpanNode, SpanTree } from "../../api/views.ts";
import { runRoute } from "../core/api.ts";
import { Loaded, useFetched } from "../core/fetched.tsx";
import { type Option, Select } from "../core/parts.tsx";
import { goTo } from "../core/route.ts";
import { durationOf } from "../core/words.ts";

/** With more runs of the agent than this, as a search has, only the first starts open. */
const MAX_OPEN_RUNS = 3;

function SpanTexts({ span }: { span: SpanNode }): VNode {
  const texts = Object.entries({ Input: span.input, Output: span.output, Error: span.error });
  return (
    <dl class="ui-span-texts">
      {texts.map(
        ([label, text]) =>
          text && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                <pre>{visible(text)}</pre>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Span({
  span,
  tree,
  depth,
  startsOpen,
}: {
  span: SpanNode;
  tree: SpanTree;
  depth: number;
  startsOpen: boolean;
}): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const { name, type, start, duration, error, children } = span;
  const share = (ms: number): string => `${(100 * ms) / Math.max(tree.root.duration, 1)}%`;
  // A model's reply and most other events have one time in the trace, and so no length.
  const hasLength = type !== "generation" && type !== "event";
  const canOpen = children.length > 0 || Boolean(span.input || span.output || error);
  return (
    <li style={{ "--depth": depth }}>
      <button
        type="button"
        class={`ui-span ${type}${error ? " fail" : ""}`}
        disabled={!canOpen}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <code>{visible(name)}</code>
        <span class="ui-lane" aria-hidden="true">
          <span style={{ left: share(start), width: share(duration) }} />
        </span>
        <small>{tree.isTimed && (hasLength ? durationOf(duration) : `at ${durationOf(start)}`)}</small>
      </button>
      {isOpen && <SpanTexts span={span} />}
      {isOpen && children.length > 0 && (
        <ul>
          {children.map((child, index) => {
            const startsOpen =
              child.children.length > 0 && (depth > 0 || index === 0 || children.length <= MAX_OPEN_RUNS);
            return <Span key={child.id} span={child} tree={tree} depth={depth + 1} startsOpen={startsOpen} />;
          })}
        </ul>
      )}
    </li>
  );
}

function Spans({ run, id }: { run: string; id: string }): VNode {
  return (
    <Loaded reply={useFetched<SpanTree>(runRoute(run, "spans", { id }))}>
      {(tree) => (
        <>
          <ul aria-label="Spans">
            <Span span={tree.root} tree={tree} depth={0} startsOpen />
          </ul>
          {!tree.isTimed && <p class="ui-text quiet">This run kept no times, so the bars show only the order.</p>}
          {tree.omitted > 0 && <p class="ui-text quiet">{counted(tree.omitted, "later span")} did not fit.</p>}
        </>
      )}
    </Loaded>
  );
}

function CaseTimeline({ run, cases, chosen }: { run: string; cases: ScoresView["cases"]; chosen?: string }): VNode {
  const shown = cases.find(({ id }) => id === chosen) ?? cases.find(({ status }) => status !== "pass") ?? cases[0];
  if (!shown) return <p class="card empty">This run has no cases.</p>;
  const options = cases.map(({ id, status }): Option<string> => [id, `${id} (${status})`]);
  return (
    <Card title="Timeline" hint="Open a span for its input and output. A node is drawn until the next one starts.">
      <div class="ui-form ui-even">
        <Select
          label="Case"
          value={shown.id}
          options={options}
          onChange={(trace) => goTo({ view: "history", run, tab: "timeline", trace })}
        />
      </div>
      <Spans key={shown.id} run={run} id={shown.id} />
    </Card>
  );
}

export function TimelineTab({ id, chosen }: { id: string; chosen?: string }): VNode {
  return (
    <Loaded reply={useFetched<ScoresView>(runRoute(id, "scores"))}>
      {({ cases }) => <CaseTimeline run={id} cases={cases} chosen={chosen} />}
    </Loaded>
  );
}
