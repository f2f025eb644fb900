// With one of Langfuse's keys in the environment, each finished run is exported there. The run folder is kept either way.
import { counted } from "@trust-boundary/contract";
import { StoredRun } from "@trust-boundary/evidence";
import { exportRun, openTarget, type Target } from "@trust-boundary/interop/export";
import type { DashboardState } from "../api/views.ts";
import type { RunRecord } from "../store/run-records.ts";
import { problemsOf } from "./problems.ts";

/** One key is enough, so that a missing one is reported and not passed over. */
export function wantsLangfuse(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.LANGFUSE_PUBLIC_KEY || env.LANGFUSE_SECRET_KEY);
}

function openLangfuse(env: NodeJS.ProcessEnv): Promise<Target> {
  return openTarget("langfuse", "the trace store", env);
}

/** Checks the settings and the packages that an export needs, and opens no connection. */
export async function describeTraceStore(env: NodeJS.ProcessEnv): Promise<DashboardState["traceStore"]> {
  if (!wantsLangfuse(env)) return { name: "Local files", problems: [] };
  try {
    return { name: (await openLangfuse(env)).name, problems: [] };
  } catch (error) {
    return { name: "Langfuse, not set up", problems: problemsOf(error) };
  }
}

export async function sendToLangfuse(folder: string, env: NodeJS.ProcessEnv): Promise<Required<RunRecord>["export"]> {
  try {
    const target = await openLangfuse(env);
    const { traces, faults } = await exportRun(new StoredRun(folder, folder), target);
    if (faults.length > 0) return { state: "failed", lines: [`The export to ${target.name} failed.`, ...faults] };
    return { state: "sent", lines: [`Exported ${counted(traces, "trace")} to ${target.name}.`] };
  } catch (error) {
    return { state: "failed", lines: ["The export to Langfuse failed.", ...problemsOf(error)] };
  }
}
