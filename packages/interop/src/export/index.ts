export { type Exported, exportRun } from "./export-run.ts";
export { openTarget } from "./open-target.ts";
export type { Target } from "./target.ts";
