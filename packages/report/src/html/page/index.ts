// The report's components, for another page to build on. That page must also include the sheets in ./styles.
export type { CaseDetail, CaseRow, Fact, Overview, ScanCell } from "../data.ts";
export type { AcceptedRiskRow, FindingCard } from "../scan-data.ts";
export type { ReportSlots, ReportStore } from "./context.ts";
export { paginate, usePages } from "./pager.tsx";
export { Card, counted, Facts, numeral, Pill, StatePill, Table } from "./parts.tsx";
export { ReportView, type ReportViewProps } from "./report-view.tsx";
export { ROUTE_KEYS } from "./route.ts";
export { STATE_TONES, SYMBOLS, type Tone } from "./states.ts";
export { ThemeToggle } from "./theme.tsx";
export { RunTimeline as Timeline } from "./timeline.tsx";
