export { pluginWarnings } from "./causes.ts";
export { printDiff } from "./diff-text.ts";
export type { CaseDetail, Overview } from "./html/data.ts";
export { buildCaseDetail, buildOverview } from "./html-served.ts";
export { Progress } from "./progress.ts";
export { reporters } from "./reporters.ts";
export { printScan } from "./scan-text.ts";
export { storiesOf } from "./stories.ts";
export { Terminal } from "./terminal.ts";
