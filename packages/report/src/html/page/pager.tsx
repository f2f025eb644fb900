import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { figure } from "./parts.tsx";

type Paged<T> = [shown: T[], pager: VNode | null];

/** Pages count from 1, and one out of range gives the nearest. */
export function pageOf<T>(items: T[], size: number, wanted: number, turnTo: (page: number) => void): Paged<T> {
  const last = Math.ceil(items.length / size);
  if (last <= 1) return [items, null];
  const page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), last);
  const shown = items.slice((page - 1) * size, page * size);
  // A button that is truly disabled would drop the keyboard's focus.
  const button = (label: string, to: number): VNode => (
    <button type="button" aria-disabled={to < 1 || to > last} onClick={() => to >= 1 && to <= last && turnTo(to)}>
      {label}
    </button>
  );
  return [
    shown,
    <div class="pager" key="pager">
      <span>
        {figure((page - 1) * size + 1)}–{figure((page - 1) * size + shown.length)} of {figure(items.length)}
      </span>
      {button("Previous", page - 1)}
      {button("Next", page + 1)}
    </div>,
  ];
}

export function usePages<T>(items: T[], size: number): Paged<T> {
  const [page, setPage] = useState(1);
  return pageOf(items, size, page, setPage);
}
