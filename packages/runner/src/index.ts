export { packageVersion } from "./evidence/provenance.ts";
export type { CommonOptions } from "./project.ts";
export { type RunOptions, runFixtures, type Watcher } from "./run.ts";
