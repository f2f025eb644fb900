export { pluginWarnings } from "./core/causes.ts";
export { Progress } from "./core/progress.ts";
export { printDiff } from "./diff-text.ts";
export type { CaseDetail, Overview } from "./html/data.ts";
export { buildCaseDetail, buildOverview } from "./html-served.ts";
export { reporters } from "./reporters.ts";
export { printScan } from "./scan/terminal.ts";
export { storiesOf } from "./stories.ts";
export { Terminal } from "./terminal.ts";
