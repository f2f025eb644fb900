import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useRemembered } from "./context.ts";
import { numeral } from "./parts.tsx";

type Paged<T> = [shown: T[], pager: VNode | null];

/** Pages count from 1, and one out of range gives the nearest. */
export function paginate<T>(items: T[], size: number, wanted: number, turnTo: (page: number) => void): Paged<T> {
  const last = Math.ceil(items.length / size);
  if (last <= 1) return [items, null];
  const page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), last);
  const shown = items.slice((page - 1) * size, page * size);
  // `aria-disabled` is used because a `disabled` button would lose the keyboard's focus.
  const button = (label: string, to: number): VNode => (
    <button type="button" aria-disabled={to < 1 || to > last} onClick={() => to >= 1 && to <= last && turnTo(to)}>
      {label}
    </button>
  );
  return [
    shown,
    <div class="pager" key="pager">
      <span>
        {numeral((page - 1) * size + 1)}–{numeral((page - 1) * size + shown.length)} of {numeral(items.length)}
      </span>
      {button("Previous", page - 1)}
      {button("Next", page + 1)}
    </div>,
  ];
}

export function usePages<T>(items: T[], size: number): Paged<T> {
  const [page, setPage] = useState(1);
  return paginate(items, size, page, setPage);
}

/** Like `usePages`, for a table of the overview, which is at the same page on return from a case. */
export function useRememberedPages<T>(name: string, items: T[], size: number): Paged<T> {
  const [page, setPage] = useRemembered(`page of ${name}`, 1);
  return paginate(items, size, page, setPage);
}
