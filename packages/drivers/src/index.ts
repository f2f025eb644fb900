export type { AgentBackend, AgentOptions } from "./core/types.ts";
export { missingVariable } from "./process/start.ts";
export { startAgent } from "./start.ts";
