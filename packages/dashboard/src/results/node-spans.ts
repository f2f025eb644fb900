// An export has only the moment at which each node of the graph starts. The timeline draws the node as a span, which
// lasts until the next node starts or the turn ends, and holds the calls that the node made.
import type { ExportSpan } from "@trust-boundary/interop/spans";

const ENDS_A_NODE = ["answer", "error", "interrupt", "turn"];

function nodeNameOf({ attributes }: Pick<ExportSpan, "attributes">): string {
  return String(attributes["trust_boundary.node"] ?? "");
}

function nodeSpansOf(run: ExportSpan, children: ExportSpan[]): ExportSpan[] {
  const starts = run.events ?? [];
  return starts.map((event, index) => {
    const name = nodeNameOf(event);
    // The nodes of a subgraph run inside this one.
    const next = starts.find((other, at) => at > index && !nodeNameOf(other).startsWith(`${name}/`));
    const stop = children.find((child) => child.start > event.time && ENDS_A_NODE.includes(child.name));
    const end = Math.min(next?.time ?? run.end, stop?.start ?? run.end);
    const ids = { traceId: run.traceId, id: `${run.id}-${index}`, parent: run.id };
    return { ...ids, name: `node ${name}`, type: "agent", attributes: event.attributes, start: event.time, end };
  });
}

/** Returns the spans of one run of the agent with its nodes among them. A parent comes before its children. */
export function withNodeSpans(run: ExportSpan, children: ExportSpan[]): ExportSpan[] {
  const nodes = nodeSpansOf(run, children);
  const placed = children.map((child) => {
    const node = nodes.findLast((each) => nodeNameOf(each) === nodeNameOf(child) && each.start <= child.start);
    // Nodes that run side by side outlast the start of the next one.
    if (node) node.end = Math.max(node.end, child.end);
    return { ...child, parent: node?.id ?? run.id };
  });
  const direct = [...placed.filter(({ parent }) => parent === run.id), ...nodes].sort((a, b) => a.start - b.start);
  return [run, ...direct, ...placed.filter(({ parent }) => parent !== run.id)];
}
