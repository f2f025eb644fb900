export type { WorkerOptions } from "./admit.ts";
export { serveRuns } from "./serve.ts";
