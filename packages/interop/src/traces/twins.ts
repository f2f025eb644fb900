import type { Span } from "./span.ts";
import type { Tree } from "./tree.ts";

/**
 * Gathers the spans that record one happening: a wrapper with what it wraps, or the work of two instrumentations at
 * the same time. Siblings from one instrumentation stay apart, however alike, and so does a retry. `items` are by time.
 */
export function twinsOf<T extends { span: Span }>(tree: Tree, items: T[], agree: (a: T, b: T) => boolean): T[][] {
  const groups: T[][] = [];
  let open: T[][] = [];
  for (const item of items) {
    const { span } = item;
    open = open.filter((group) => group.some((one) => (one.span.end ?? Infinity) >= span.start));
    const isTwin = (one: T): boolean =>
      (tree.areNested(one.span, span) || (one.span.scope !== span.scope && (one.span.end ?? Infinity) >= span.start)) &&
      agree(one, item);
    const fitting = open.filter((group) => group.every(isTwin));
    const home = fitting.find((group) => group.some((one) => tree.areNested(one.span, span))) ?? fitting[0];
    if (home) {
      home.push(item);
    } else {
      const group = [item];
      groups.push(group);
      open.push(group);
    }
  }
  return groups;
}
