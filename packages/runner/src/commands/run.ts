import type { Problem, RunView } from "@trust-boundary/contract";
import { RunFolder, RunWriter, shardSize } from "@trust-boundary/evidence";
import type { LoadedFixture } from "@trust-boundary/project";
import { pluginTextCleaner } from "@trust-boundary/project";
import { pMapIterable } from "p-map";
import type { TrialExecutor, TrialResult } from "../core/executor.ts";
import type { RunOptions, Watcher } from "../core/options.ts";
import { startLocalExecutor } from "../local/executor.ts";
import { fingerprintOf } from "../local/fingerprint.ts";
import { prepareRun } from "../local/prepare.ts";
import { membersOf, shardAskedFor } from "../local/shard.ts";
import { earlierWork } from "../resume/earlier-run.ts";
import { Trials } from "../resume/trials.ts";

/** How many finished trials may wait in memory behind a slow one. */
const MAX_WAITING_TRIALS = 256;

function* trialsOf(fixtures: Iterable<LoadedFixture>, trials: number): Generator<[LoadedFixture, number]> {
  for (const source of fixtures) for (let trial = 1; trial <= trials; trial++) yield [source, trial];
}

export async function runFixtures(options: RunOptions, watcher: Watcher): Promise<RunView> {
  const part = shardAskedFor(options);
  const prepared = await prepareRun(options);
  const { project, fixtures, writerOptions } = prepared;
  const warn = (problem: Problem): void => watcher.warn(problem);
  const local = await startLocalExecutor(prepared, options, warn);
  let executor: TrialExecutor = local;
  let held: RunFolder | RunWriter | undefined;
  try {
    const shard = part && { ...part, cases: fixtures.length };
    const head = { ...local.head, fingerprint: await fingerprintOf(prepared, local, options), shard };
    if (options.queue !== undefined)
      executor = await (await import("../queue/host.ts")).startQueueExecutor(local, prepared, options, warn);
    const folder = new RunFolder(options.out, options.cwd);
    held = folder;
    const earlier = await earlierWork(folder, head, options, warn);
    const trials = new Trials(earlier, folder, project, { ...local, head }, options);
    const writer = new RunWriter(
      project.policy,
      head,
      options,
      { ...writerOptions, folder },
      pluginTextCleaner(project.policy),
    );
    held = writer;
    watcher.begin(shard ? shardSize(shard) : fixtures.length, project.located.name);
    const play = async ([source, trial]: [LoadedFixture, number]): Promise<[LoadedFixture, TrialResult]> => [
      source,
      await trials.take(source.fixture, trial, executor),
    ];
    const wanted = trialsOf(shard ? membersOf(shard, fixtures) : fixtures, head.trials);
    const concurrency = executor.concurrency();
    const results: TrialResult[] = [];
    for await (const [source, result] of pMapIterable(wanted, play, {
      concurrency,
      backpressure: concurrency + MAX_WAITING_TRIALS,
    })) {
      results.push(result);
      if (results.length < head.trials) continue;
      const all = results.splice(0);
      const traces = all.map(({ trace }) => trace);
      const { verdict, verdicts } = writer.add(source.fixture, traces, source);
      const warning = await trials.record(source.fixture.id, all, verdict.scores.security === 0);
      if (warning) warn(warning);
      watcher.finish(verdict, source, writer.isKnown(verdict.fixture_id), verdicts);
    }
    if (options.resume) watcher.resumed?.(trials.kept, trials.played);
    return writer.seal();
  } finally {
    try {
      await executor.close();
    } finally {
      held?.close();
    }
  }
}
