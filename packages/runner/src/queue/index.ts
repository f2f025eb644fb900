export type { WorkerOptions } from "./admission.ts";
export { serveRuns } from "./serve.ts";
