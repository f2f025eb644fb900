export type { AgentBackend, AgentOptions } from "./core/types.ts";
export { LoadError } from "./process/load-error.ts";
export { complaintsIn, valuesFor } from "./process/variable-errors.ts";
export { startAgent } from "./start.ts";
