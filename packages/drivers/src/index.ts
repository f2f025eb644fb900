export type { AgentOptions, Running } from "./core/types.ts";
export { missingVariable } from "./process/start.ts";
export { startAgent } from "./start.ts";
