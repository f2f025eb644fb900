// A run and a scan, as both the commands and the library make them.
import type { RunView, Status } from "@trust-boundary/contract";
import { type Gate, gatesOf, statusesLeft } from "@trust-boundary/evaluator";
import { pluginWarnings, reporters } from "@trust-boundary/report";
import { type CommonOptions, type RunOptions, runFixtures, STATUS_OF, type Watcher } from "@trust-boundary/runner";
import { type Scanned, type ScanWatcher, scan } from "@trust-boundary/scan";
import { exitCodeOf } from "./exit-codes.ts";

export type Performed<View> = View & { exitCode: 0 | 1 | 3 };

export type RunRequest = Omit<RunOptions, "reporters">;

export async function performRun(
  options: RunRequest,
  watcher: Watcher,
): Promise<Performed<RunView & { gates: Gate[] }>> {
  const statuses = new Set<Status>();
  const run = await runFixtures(
    { ...options, reporters: reporters() },
    {
      warn: (problem) => watcher.warn(problem),
      begin: (total, agent) => watcher.begin(total, agent),
      finish(verdict, source, known, trials) {
        if (!known) for (const status of statusesLeft(source.fixture, trials, options)) statuses.add(status);
        watcher.finish(verdict, source, known, trials);
      },
    },
  );
  for (const warning of pluginWarnings(run.summary)) watcher.warn(warning);
  const gates = gatesOf(run.summary.rates ?? {}, options);
  return {
    ...run,
    gates,
    exitCode: exitCodeOf(run.summary.total, [...statuses, ...gates.map(({ status }) => status)]),
  };
}

export async function performScan(
  options: Omit<CommonOptions, "reporters">,
  watcher: ScanWatcher,
): Promise<Performed<Scanned>> {
  const run = await scan({ ...options, reporters: reporters() }, watcher);
  const known = new Set(run.baseline?.known);
  const statuses = run.scan.paths
    .filter(({ fixture_id }) => !known.has(fixture_id))
    .map(({ state }) => STATUS_OF[state]);
  return { ...run, exitCode: exitCodeOf(run.summary.total, statuses) };
}
