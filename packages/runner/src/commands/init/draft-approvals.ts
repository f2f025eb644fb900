import type { Config } from "@trust-boundary/contract";
import { findApprovals, lineTrier, type ScanContext } from "@trust-boundary/search";
import type { RunResult } from "@trust-boundary/session";
import { contextWithConfig } from "./shapes.ts";

/** The answers to a hand-written pause. A yes that no run bore out is left to the user, since it could hide an action. */
export async function draftApprovals(
  scanContext: ScanContext,
  config: Config,
  runs: RunResult[],
): Promise<Config["approvals"]> {
  const context = contextWithConfig(scanContext, config, undefined);
  const found = await findApprovals(context, lineTrier(scanContext, context), runs);
  return found?.isShown ? found.approvals : undefined;
}
