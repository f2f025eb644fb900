import type { FunctionComponent } from "preact";
import type { Route } from "./core/route.ts";
import { DatasetPage } from "./dataset/dataset-page.tsx";
import { HistoryPage } from "./history/history-page.tsx";
import { MarketplacePage } from "./marketplace/marketplace-page.tsx";
import { PolicyPage } from "./policy/policy-page.tsx";
import { RunPage } from "./run/run-page.tsx";

export interface Page {
  /** Its `view` in the hash. */
  view: string;
  title: string;
  /** An SVG path, on a square of 20. */
  icon: string;
  Component: FunctionComponent<{ route: Route }>;
}

/** The pages, in the sidebar's order. The first is the default. */
export const PAGES: [Page, ...Page[]] = [
  { view: "policy", title: "Policy", icon: "M10 2l7 3v5c0 4-3 7-7 8-4-1-7-4-7-8V5z", Component: PolicyPage },
  { view: "dataset", title: "Dataset", icon: "M3 4h14v12H3zM3 8h14M3 12h14M8 4v12", Component: DatasetPage },
  { view: "run", title: "Run", icon: "M6 3l11 7-11 7z", Component: RunPage },
  { view: "history", title: "History", icon: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 6v4l3 2", Component: HistoryPage },
  {
    view: "marketplace",
    title: "Marketplace",
    icon: "M10 2l7 4v8l-7 4-7-4V6zM3 6l7 4 7-4M10 10v8",
    Component: MarketplacePage,
  },
];
