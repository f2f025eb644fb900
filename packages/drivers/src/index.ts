export type { AgentBackend, AgentOptions } from "./core/types.ts";
export { missingVariable } from "./process/load-error.ts";
export { startAgent } from "./start.ts";
