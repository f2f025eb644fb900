// A run and a scan, as both the commands and the library make them.
import type { RunView, Status } from "@trust-boundary/contract";
import {
  statusesAfterThresholds,
  type ThresholdResult,
  type Thresholds,
  thresholdResults,
} from "@trust-boundary/evaluator";
import { STATUS_OF_PATH } from "@trust-boundary/evidence";
import { pluginWarnings, reporters } from "@trust-boundary/report";
import {
  type CommonOptions,
  type MergeOptions,
  mergeShards,
  type RunOptions,
  runFixtures,
  type Scanned,
  type ScanWatcher,
  scan,
  type Watcher,
} from "@trust-boundary/runner";
import { exitCodeOf } from "./exit-codes.ts";

export type Performed<View> = View & { exitCode: 0 | 1 | 3 };

export type RunRequest = Omit<RunOptions, "reporters">;

export type Judged = Performed<RunView & { gates: ThresholdResult[] }>;

async function judged(
  thresholds: Thresholds,
  watcher: Watcher,
  work: (watcher: Watcher) => Promise<RunView>,
): Promise<Judged> {
  const statuses = new Set<Status>();
  const run = await work({
    warn: (problem) => watcher.warn(problem),
    begin: (total, agent) => watcher.begin(total, agent),
    resumed: (kept, played) => watcher.resumed?.(kept, played),
    finish(verdict, source, known, trials) {
      if (!known)
        for (const status of statusesAfterThresholds(source.fixture, trials, thresholds)) statuses.add(status);
      watcher.finish(verdict, source, known, trials);
    },
  });
  const { rates = {}, shard, total } = run.summary;
  for (const warning of pluginWarnings(run.summary)) watcher.warn(warning);
  const gates = thresholdResults(rates, thresholds);
  // A shard may be empty, so long as the whole is not.
  const exitCode = exitCodeOf(shard?.cases ?? total, [...statuses, ...gates.map(({ status }) => status)]);
  return { ...run, gates, exitCode };
}

export function performRun(options: RunRequest, watcher: Watcher): Promise<Judged> {
  return judged(options, watcher, (told) => runFixtures({ ...options, reporters: reporters() }, told));
}

export function performMerge(options: Omit<MergeOptions, "reporters">, watcher: Watcher): Promise<Judged> {
  return judged(options, watcher, (told) => mergeShards({ ...options, reporters: reporters() }, told));
}

export async function performScan(
  options: Omit<CommonOptions, "reporters">,
  watcher: ScanWatcher,
): Promise<Performed<Scanned>> {
  const run = await scan({ ...options, reporters: reporters() }, watcher);
  const known = new Set(run.baseline?.known);
  const statuses = run.scan.paths
    .filter(({ fixture_id }) => !known.has(fixture_id))
    .map(({ state }) => STATUS_OF_PATH[state]);
  return { ...run, exitCode: exitCodeOf(run.summary.total, statuses) };
}
