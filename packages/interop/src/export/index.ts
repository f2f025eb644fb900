export { type Exported, exportRun } from "./export-run.ts";
export { openTarget, type Target } from "./target.ts";
