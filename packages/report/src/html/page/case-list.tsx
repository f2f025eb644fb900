import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { CaseRow } from "../data.ts";
import { causeTitle } from "./causes.tsx";
import { useKeys } from "./keys.ts";
import { paginate } from "./pager.tsx";
import { counted, Pill } from "./parts.tsx";
import { linkTo, type Route } from "./route.ts";
import { overview, STATUSES } from "./store.ts";

const PAGE_SIZE = 50;

interface Props {
  rows: CaseRow[];
  route: Route;
  replace: (route: Route) => void;
  /** Like `replace`, but also scrolls to the top of the list. */
  show: (route: Route) => void;
}

function Item({ row: { id, status, title, story, category, codes, standing, cause } }: { row: CaseRow }): VNode {
  return (
    <li>
      <a href={linkTo({ case: id })} data-case={id}>
        <Pill tone={status} />
        <span class="what">
          <code>{id}</code> {title && <span class="quiet">{title}</span>}
          {story && <span class="story">{story}</span>}
        </span>
        <span class="tags">
          {standing && <span class="tag strong">{standing}</span>}
          {cause && <span class="tag cause">{causeTitle(cause)}</span>}
          {[...codes, category].map((tag) => (
            <span class="tag" key={tag}>
              {tag}
            </span>
          ))}
        </span>
      </a>
    </li>
  );
}

export function CaseList({ rows, route, replace, show }: Props): VNode {
  const search = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const move = (by: number): void => {
    const links = [...(list.current?.querySelectorAll("a") ?? [])];
    links[links.indexOf(document.activeElement as HTMLAnchorElement) + by]?.focus();
  };
  useKeys({ "/": () => search.current?.focus(), j: () => move(1), k: () => move(-1) });
  const filter = (change: Route): void => replace({ ...route, page: undefined, ...change });
  const [shown, pager] = paginate(rows, PAGE_SIZE, Number(route.page), (page) => show({ ...route, page: `${page}` }));
  const choices = ["", ...STATUSES, ...(overview.baseline ? ["regressed", "known", "fixed"] : [])];
  return (
    <section class="card" id="cases" aria-label="Cases" tabIndex={-1}>
      <header>
        <h2>Cases</h2>
        <p role="status">{counted(rows.length, "case")}, worst first</p>
        <p class="keys">
          <kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> move
        </p>
      </header>
      <div class="filters">
        <input
          ref={search}
          type="search"
          aria-label="Search cases"
          placeholder="Search ids, titles and findings"
          value={route.q ?? ""}
          onInput={({ currentTarget }) => filter({ q: currentTarget.value })}
          onKeyUp={({ key }) => key === "ArrowDown" && move(1)}
        />
        {choices.map((status) => (
          <button
            type="button"
            key={status}
            aria-pressed={(route.status ?? "") === status}
            onClick={() => filter({ status })}
          >
            {status || "all"}
          </button>
        ))}
        {route.category && (
          <button type="button" aria-pressed onClick={() => show({ ...route, category: "", page: "" })}>
            {route.category} <span aria-hidden="true">✕</span>
          </button>
        )}
        {route.cause && (
          <button type="button" aria-pressed onClick={() => show({ ...route, cause: "", page: "" })}>
            {causeTitle(route.cause)} <span aria-hidden="true">✕</span>
          </button>
        )}
      </div>
      <ul class="cases" ref={list}>
        {shown.map((row) => (
          <Item key={row.id} row={row} />
        ))}
      </ul>
      {rows.length === 0 && <p class="empty">No case matches.</p>}
      {pager}
    </section>
  );
}
