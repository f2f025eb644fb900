export { type Drafted, type InitOptions, init } from "./commands/init/init.ts";
export { type InitializedCi, initCi } from "./commands/init/init-ci.ts";
export { type MergeOptions, mergeShards } from "./commands/merge.ts";
export { runFixtures } from "./commands/run.ts";
export { type Scanned, scan } from "./commands/scan.ts";
export type { CommonOptions, RunOptions } from "./core/options.ts";
export { agentScripts } from "./local/agent-scripts.ts";
export { prepareRun } from "./local/prepare.ts";
