export type { AgentBackend, AgentOptions } from "./core/types.ts";
export { LoadError } from "./process/load-error.ts";
export { startAgent } from "./start.ts";
