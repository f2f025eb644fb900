// One case as a tree of the spans that an export would send.
import { inputError } from "@trust-boundary/contract";
import { clip, groupBy } from "@trust-boundary/evaluator";
import type { StoredRun } from "@trust-boundary/evidence";
import { type ExportSpan, spansOf, trialsOf } from "@trust-boundary/interop/spans";
import type { SpanNode, SpanTree } from "../api/views.ts";
import { withNodeSpans } from "./node-spans.ts";

const MAX_SPANS = 3000;
const MAX_TEXT_LENGTH = 4000;

/** A parent comes before its children, and the root comes first. */
function treeOf(spans: ExportSpan[]): SpanNode {
  const origin = spans[0]?.start ?? 0;
  const nodes = new Map<string, SpanNode>();
  for (const { id, parent, name, type, start, end, ...texts } of spans) {
    const [input, output, error] = [texts.input, texts.output, texts.error].map(
      (text) => text && clip(text, MAX_TEXT_LENGTH),
    );
    const node = { id, name, type, start: start - origin, duration: end - start, input, output, error, children: [] };
    nodes.set(id, node);
    if (parent !== undefined) nodes.get(parent)?.children.push(node);
  }
  return [...nodes.values()][0] as SpanNode;
}

function withNodes([root, ...rest]: ExportSpan[]): ExportSpan[] {
  if (!root) return [];
  const byParent = groupBy(rest, ({ parent }) => parent);
  return [root, ...(byParent.get(root.id) ?? []).flatMap((run) => withNodeSpans(run, byParent.get(run.id) ?? []))];
}

/** Of several trials, it shows the first that did not pass. */
export async function spanTreeOf(run: StoredRun, id: string): Promise<SpanTree> {
  const { trials } = run.summary();
  for await (const trial of trialsOf(run)) {
    const { fixture_id, status, trial: number } = trial.verdict;
    if (fixture_id !== id || (status === "pass" && number < trials)) continue;
    const spans = withNodes(spansOf(trial));
    return {
      root: treeOf(spans.slice(0, MAX_SPANS)),
      isTimed: trial.trace.events.some(({ ms }) => ms !== undefined),
      omitted: Math.max(spans.length - MAX_SPANS, 0),
    };
  }
  throw inputError(id, "is not a case of this run.");
}
