import type { Fixture, Problem, RunControl, RunView } from "@trust-boundary/contract";
import { RunFolder, RunWriter, shardSize } from "@trust-boundary/evidence";
import { type LoadedFixture, pluginTextCleaner } from "@trust-boundary/project";
import { pMapIterable } from "p-map";
import { untilAborted } from "../core/abort.ts";
import type { TrialExecutor, TrialResult } from "../core/executor.ts";
import type { RunOptions } from "../core/options.ts";
import { startLocalExecutor } from "../local/executor.ts";
import { fingerprintOf } from "../local/fingerprint.ts";
import { prepareRun } from "../local/prepare.ts";
import { itemsInShard, parseShardOption } from "../local/shard.ts";
import { resumeOrClearFolder } from "../resume/earlier-run.ts";
import { TrialSource } from "../resume/trials.ts";

/** How many finished trials may wait in memory behind a slow one. */
const MAX_WAITING_TRIALS = 256;

function* trialsOf(fixtures: Iterable<LoadedFixture>, trials: number): Generator<[LoadedFixture, number]> {
  for (const source of fixtures) for (let trial = 1; trial <= trials; trial++) yield [source, trial];
}

/** Runs the trials side by side, and gives each fixture's results together, in the order of the fixtures. */
async function* runCases(
  wanted: Iterable<LoadedFixture>,
  count: number,
  concurrency: number,
  run: (fixture: Fixture, trial: number) => Promise<TrialResult>,
): AsyncGenerator<[LoadedFixture, TrialResult[]]> {
  const finished = pMapIterable(
    trialsOf(wanted, count),
    async ([source, trial]) => ({ source, result: await run(source.fixture, trial) }),
    { concurrency, backpressure: concurrency + MAX_WAITING_TRIALS },
  );
  const results: TrialResult[] = [];
  for await (const { source, result } of finished) {
    results.push(result);
    if (results.length === count) yield [source, results.splice(0)];
  }
}

/** An aborted run seals nothing. What it finished stays in `<out>.partial`, where `resume` finds it. */
export async function runFixtures(options: RunOptions, control: RunControl): Promise<RunView> {
  const { signal, onEvent } = control;
  const requestedShard = parseShardOption(options);
  const prepared = await untilAborted(signal, () => prepareRun(options));
  const { project, fixtures, writerOptions } = prepared;
  const { policy } = project;
  const warn = (problem: Problem): void => onEvent({ type: "warning", problem });
  const local = await startLocalExecutor(prepared, options, control);
  let executor: TrialExecutor = local;
  let opened: RunFolder | RunWriter | undefined;
  try {
    const shard = requestedShard && { ...requestedShard, cases: fixtures.length };
    const metadata = { ...local.metadata, fingerprint: await fingerprintOf(prepared, local, options), shard };
    if (options.queue !== undefined)
      executor = await (await import("../queue/host.ts")).startQueueExecutor(local, prepared, options, control);
    signal?.throwIfAborted();
    const folder = await RunFolder.open(options.out, options.cwd);
    opened = folder;
    const earlier = await resumeOrClearFolder(folder, metadata, options, warn);
    const trials = new TrialSource(earlier, folder, project, { ...local, metadata }, options);
    const writer = new RunWriter(policy, metadata, options, { ...writerOptions, folder }, pluginTextCleaner(policy));
    opened = writer;
    onEvent({ type: "start", agent: project.located.name, total: shard ? shardSize(shard) : fixtures.length });
    const wanted = shard ? itemsInShard(shard, fixtures) : fixtures;
    const cases = runCases(wanted, metadata.trials, executor.concurrency(), async (fixture, trial) => {
      signal?.throwIfAborted();
      return trials.reuseOrRun(fixture, trial, executor);
    });
    await untilAborted(signal, async () => {
      for await (const [source, results] of cases) {
        // Stopping the agent breaks the trials under way, and those must not be kept as evidence about it.
        signal?.throwIfAborted();
        const traces = results.map(({ trace }) => trace);
        const { verdict, verdicts } = writer.add(source.fixture, traces, source);
        const warning = await trials.saveRecording(source.fixture.id, results, verdict.scores.security === 0);
        if (warning) {
          writer.warn(warning);
          warn(warning);
        }
        onEvent({ type: "case", ...source, verdict, trials: verdicts, known: writer.isKnown(verdict.fixture_id) });
      }
    });
    if (options.resume) onEvent({ type: "resumed", kept: trials.kept, ran: trials.ran });
    return await writer.seal();
  } finally {
    try {
      await executor.close();
    } finally {
      opened?.close();
    }
  }
}
