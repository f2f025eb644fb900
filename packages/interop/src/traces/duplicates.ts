import type { Span } from "./span.ts";
import type { SpanTree } from "./tree.ts";

type Test<T> = (a: T, b: T) => boolean;

/**
 * Groups the spans that record the same call: a wrapper and what it wraps, or overlapping spans of two
 * instrumentations. Siblings from one instrumentation stay apart, and so does a retry. `items` must be in time order.
 */
export function groupDuplicates<T extends { span: Span }>(tree: SpanTree, items: T[], mayBeSame: Test<T>): T[][] {
  const groups: T[][] = [];
  let open: T[][] = [];
  for (const item of items) {
    const { span } = item;
    open = open.filter((group) => group.some((one) => (one.span.end ?? Infinity) >= span.start));
    const isDuplicate = (one: T): boolean =>
      (tree.areNested(one.span, span) || (one.span.scope !== span.scope && (one.span.end ?? Infinity) >= span.start)) &&
      mayBeSame(one, item);
    const fitting = open.filter((group) => group.every(isDuplicate));
    const match = fitting.find((group) => group.some((one) => tree.areNested(one.span, span))) ?? fitting[0];
    const group = match ?? [];
    group.push(item);
    if (match) continue;
    groups.push(group);
    open.push(group);
  }
  return groups;
}
