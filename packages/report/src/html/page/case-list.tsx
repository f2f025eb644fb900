import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { causeTitle } from "./causes.tsx";
import { useReport } from "./context.ts";
import { useKeys } from "./keys.ts";
import type { ListedCase } from "./listing.ts";
import { paginate } from "./pager.tsx";
import { counted, Pill, StatePill } from "./parts.tsx";
import { linkToCase, type Navigate, type Route } from "./route.ts";
import { countStates, STATUSES, shownStateOf } from "./states.ts";

export const LIST_PAGE_SIZE = 50;

interface Props {
  rows: ListedCase[];
  route: Route;
  navigate: Navigate;
  /** Like `navigate`, but also scrolls to the top of the list. */
  show: (route: Route) => void;
}

function Item({ row }: { row: ListedCase }): VNode {
  const { overview } = useReport();
  const { id, status, title, category, codes, standing, cause, cell } = row;
  // A closed path's first finding is only one of its attempts, and its reason sums them up.
  const story = cell && cell.state !== "open" ? cell.reason : row.story;
  return (
    <li>
      <a href={linkToCase(id)} data-case={id}>
        {cell ? <StatePill state={shownStateOf(cell)} /> : <Pill tone={status} />}
        <span class="what">
          <code>{id}</code> {title && <span class="quiet">{title}</span>}
          {story && <span class="story">{story}</span>}
        </span>
        <span class="tags">
          {standing && <span class="tag strong">{standing}</span>}
          {cause && <span class="tag cause">{causeTitle(overview, cause)}</span>}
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

export function CaseList({ rows, route, navigate, show }: Props): VNode {
  const { overview } = useReport();
  const search = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const move = (by: number): void => {
    const links = [...(list.current?.querySelectorAll("a") ?? [])];
    links[links.indexOf(document.activeElement as HTMLAnchorElement) + by]?.focus();
  };
  useKeys({ "/": () => search.current?.focus(), j: () => move(1), k: () => move(-1) });
  const filter = (change: Route, how?: "replace"): void => navigate({ ...route, page: undefined, ...change }, how);
  // A search is one entry of the history, however many keys it took.
  const searchFor = (q: string): void => filter({ q }, route.q ? "replace" : undefined);
  const [shown, pager] = paginate(rows, LIST_PAGE_SIZE, Number(route.page), (page) =>
    show({ ...route, page: `${page}` }),
  );
  const outcomes = overview.scan ? countStates(overview.scan.cells).map(([state]) => state) : STATUSES;
  const choices = ["", ...outcomes, ...(overview.baseline ? ["regressed", "known", "fixed"] : [])];
  return (
    <section class="card" id="cases" aria-label="Cases" tabIndex={-1}>
      <header>
        <h2>Cases</h2>
        <p role="status">{counted(rows.length, overview.scan ? "path" : "case")}, worst first</p>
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
          onInput={({ currentTarget }) => searchFor(currentTarget.value)}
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
            {causeTitle(overview, route.cause)} <span aria-hidden="true">✕</span>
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
