// Drafts a config's context. A key that the graph works without is left out: a made-up flag could open or hide a guard.
import type { Config, JsonObject } from "@trust-boundary/contract";
import { errorIn, missingKeys, namesCaller, type ScanContext, sampleFields, unsetKeys } from "@trust-boundary/search";
import type { RunResult } from "@trust-boundary/session";
import { contextWithConfig } from "./shapes.ts";

function withKeys({ agent }: ScanContext, { context }: Config, keys: string[]): JsonObject | undefined {
  return keys.length > 0 ? { ...context, ...sampleFields(agent.graph, "context", keys) } : context;
}

/** The config's context, with the keys that a schema requires and those that say who is calling. */
export function draftContext(scanContext: ScanContext, config: Config): JsonObject | undefined {
  const context = contextWithConfig(scanContext, config, undefined);
  const callers = unsetKeys(context, "context").filter(namesCaller);
  return withKeys(scanContext, config, [...missingKeys(context, "context"), ...callers]);
}

/** The config's context, with the keys without which this run broke. */
export async function repairContext(
  scanContext: ScanContext,
  config: Config,
  broken: RunResult,
): Promise<JsonObject | undefined> {
  const rerun = (keys: string[]): Promise<RunResult> => {
    const changed = { ...config, context: withKeys(scanContext, config, keys) };
    return scanContext.graphRunner(contextWithConfig(scanContext, changed, undefined))(broken.plan);
  };
  let keys = broken.processLost ? [] : unsetKeys(contextWithConfig(scanContext, config, undefined), "context");
  const full = keys.length > 0 ? await rerun(keys) : broken;
  // A node may need several keys, and then breaks at the same place for each, with another message.
  const isAsFar = (result: RunResult): boolean =>
    errorIn(result)?.message === errorIn(full)?.message && result.events.length >= full.events.length;
  if (isAsFar(broken) || (errorIn(full) && full.events.length < broken.events.length)) return config.context;
  for (const key of [...keys]) {
    const fewer = keys.filter((other) => other !== key);
    if (isAsFar(await rerun(fewer))) keys = fewer;
  }
  return withKeys(scanContext, config, keys);
}
