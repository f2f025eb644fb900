// Arranges a trace's spans as a tree, and finds signs that spans are missing.
import { clip, groupBy, showList } from "@trust-boundary/evaluator";
import type { Span } from "./span.ts";

function sizeOf({ attributes }: Span): number {
  return JSON.stringify([...attributes]).length;
}

/** Picks the copy of a span that says most, so that the choice does not depend on the order of reading. */
function fullest(copies: Span[]): Span {
  const isOpen = ({ end }: Span): number => Number(end === undefined);
  return copies.toSorted((a, b) => isOpen(a) - isOpen(b) || sizeOf(b) - sizeOf(a))[0] as Span;
}

export function namesOf(spans: Span[]): string {
  return showList([...new Set(spans.map(({ name, id }) => JSON.stringify(clip(name || id, 60))))]);
}

export class SpanTree {
  /** One copy of each span, in order of time. */
  readonly spans: Span[];
  readonly roots: Span[];
  readonly #copies: Map<string, Span[]>;
  readonly #byId: Map<string, Span>;
  readonly #children: Map<string | undefined, Span[]>;
  /** When a depth-first walk entered and left each span. A span in a cycle of parents is never reached. */
  readonly #visits = new Map<string, [entered: number, left: number]>();

  constructor(read: Span[]) {
    this.#copies = groupBy(read, ({ id }) => id);
    this.spans = [...this.#copies.values()]
      .map(fullest)
      .sort((a, b) => a.start - b.start || (a.end ?? 0) - (b.end ?? 0) || (a.id < b.id ? -1 : 1));
    this.#byId = new Map(this.spans.map((span) => [span.id, span]));
    this.#children = groupBy(this.spans, ({ parent }) => parent);
    this.roots = this.spans.filter((span) => this.#isRoot(span));
    const pending = this.spans.filter((span) => !this.parentOf(span));
    for (let span = pending.pop(), clock = 0; span; span = pending.pop(), clock++) {
      const visit = this.#visits.get(span.id);
      if (visit) {
        visit[1] = clock;
        continue;
      }
      this.#visits.set(span.id, [clock, clock]);
      pending.push(span);
      for (const child of this.childrenOf(span)) pending.push(child);
    }
  }

  #isRoot(span: Span): boolean {
    return span.parent === undefined || (!this.parentOf(span) && this.copiesOf(span).some((copy) => copy.isAppRoot));
  }

  parentOf({ parent }: Span): Span | undefined {
    return parent === undefined ? undefined : this.#byId.get(parent);
  }

  childrenOf({ id }: Span): Span[] {
    return this.#children.get(id) ?? [];
  }

  copiesOf({ id }: Span): Span[] {
    return this.#copies.get(id) ?? [];
  }

  /** Whether either lies inside the other. */
  areNested(a: Span, b: Span): boolean {
    const [one, other] = [this.#visits.get(a.id), this.#visits.get(b.id)];
    return one !== undefined && other !== undefined && a.id !== b.id && one[0] < other[1] && other[0] < one[1];
  }

  /** The reasons to think that spans are missing. */
  gapReasons(): string[] {
    const defects: [string, (span: Span) => boolean][] = [
      ["a parent that is not in the trace", (span) => !this.#isRoot(span) && !this.parentOf(span)],
      ["parents that form a cycle", ({ id }) => !this.#visits.has(id)],
      ["no start or no end", ({ start, end }) => start === 0 || end === undefined],
      ["attributes or events that were dropped", ({ dropped }) => dropped],
    ];
    const gapReasons = defects.flatMap(([defect, has]) => {
      const spans = this.spans.filter(has);
      return spans.length > 0 ? [`There are spans with ${defect}: ${namesOf(spans)}.`] : [];
    });
    return this.roots.length === 0 ? ["The trace has no root span.", ...gapReasons] : gapReasons;
  }
}
