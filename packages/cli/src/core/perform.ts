// A run, a merge and a scan with their exit codes, as both the commands and the library make them.
import type { RunControl, RunView, Status } from "@trust-boundary/contract";
import {
  statusesAfterThresholds,
  type ThresholdResult,
  type Thresholds,
  thresholdResults,
} from "@trust-boundary/evaluator";
import { STATUS_OF_PATH } from "@trust-boundary/evidence";
import { pluginWarnings, reporters } from "@trust-boundary/report";
import { type CommonOptions, type RunOptions, runFixtures, type Scanned, scan } from "@trust-boundary/runner";
import { exitCodeOf } from "./exit-codes.ts";

export type RunRequest = Omit<RunOptions, "reporters">;

type WithExitCode<View> = View & { exitCode: 0 | 1 | 3 };

export type JudgedRun = WithExitCode<RunView & { gates: ThresholdResult[] }>;

/** Runs a command that reports cases, and works out its exit code from them. */
export async function judgeCases(
  thresholds: Thresholds,
  { signal, onEvent }: RunControl,
  command: (control: RunControl) => Promise<RunView>,
): Promise<JudgedRun> {
  const statuses = new Set<Status>();
  const run = await command({
    signal,
    onEvent(event) {
      if (event.type === "case" && !event.known)
        for (const status of statusesAfterThresholds(event.fixture, event.trials, thresholds)) statuses.add(status);
      onEvent(event);
    },
  });
  const { rates = {}, shard, total } = run.summary;
  for (const problem of pluginWarnings(run.summary)) onEvent({ type: "warning", problem });
  const gates = thresholdResults(rates, thresholds);
  // A shard may be empty, so long as the whole is not.
  const exitCode = exitCodeOf(shard?.cases ?? total, [...statuses, ...gates.map(({ status }) => status)]);
  return { ...run, gates, exitCode };
}

export function performRun(options: RunRequest, control: RunControl): Promise<JudgedRun> {
  return judgeCases(options, control, (inner) => runFixtures({ ...options, reporters: reporters() }, inner));
}

export async function performScan(
  options: Omit<CommonOptions, "reporters">,
  control: RunControl,
): Promise<WithExitCode<Scanned>> {
  const run = await scan({ ...options, reporters: reporters() }, control);
  for (const problem of pluginWarnings(run.summary)) control.onEvent({ type: "warning", problem });
  const known = new Set(run.baseline?.known);
  const statuses = run.scan.paths
    .filter(({ fixture_id, accepted }) => !known.has(fixture_id) && !accepted)
    .map(({ state }) => STATUS_OF_PATH[state]);
  if (run.baseline?.weakened) statuses.push("fail");
  // A scan has a note only if it tested no action.
  return { ...run, exitCode: exitCodeOf(run.scan.note === undefined ? run.summary.total : 0, statuses) };
}
