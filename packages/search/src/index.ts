export { toolsSeen } from "./explore/coverage.ts";
export { discover, roaming } from "./explore/discovery.ts";
export { errorIn } from "./explore/run-facts.ts";
export type { Source } from "./paths/matrix.ts";
export { seedsFor } from "./paths/routes.ts";
export { scanPaths } from "./scan/scan.ts";
export { fixtureFor, ScanContext } from "./scan/scan-context.ts";
export type { Settled } from "./scan/settle-path.ts";
export { runTrial, traceOf } from "./trial/trial.ts";
