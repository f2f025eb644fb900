export { openRedisQueue, type RedisQueue } from "./queue/redis.ts";
export { serveQueue, waitForRun } from "./queue/worker.ts";
export { executeRun, type Host } from "./run/execute.ts";
export { recoverRuns, SETTLE_MS } from "./run/recover.ts";
export { type RunResult, resultOf } from "./run/result.ts";
export { type RunnerFlags, runnerSettingsOf, submitRun } from "./run/submit.ts";
export { type Marketplace, openMarketplace } from "./store/marketplace.ts";
export { type RegisteredAgent, referenceOf } from "./store/registry.ts";
