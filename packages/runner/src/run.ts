import type { Problem, RunView, Verdict } from "@trust-boundary/contract";
import { pMapIterable } from "p-map";
import { Evidence } from "./evidence/evidence.ts";
import { RunFolder } from "./evidence/run-folder.ts";
import { fingerprintOf } from "./fingerprint.ts";
import type { ModelOptions } from "./live/casting.ts";
import type { LoadedFixture } from "./load/index.ts";
import { type Player, startPlayer, type Trial } from "./player.ts";
import { prepareRun } from "./prepare.ts";
import type { CommonOptions } from "./project.ts";
import { earlierWork } from "./resume/earlier.ts";
import { Trials } from "./resume/trials.ts";
import { membersOf, shardAskedFor, sizeOf } from "./shards/shard.ts";

export interface RunOptions extends CommonOptions, ModelOptions {
  /** Files or globs. By default, the config's. */
  fixtures: string[];
  filter?: string;
  /** Also tries each payload in the standard wrappings. */
  variants?: boolean;
  /** The address of a Redis server, through which workers elsewhere get the cases. */
  queue?: string;
  /** Keeps the sound trials of the run that is at `out`, finished or not. */
  resume?: boolean;
  /** Runs only one part of the fixtures, such as `2/4`. */
  shard?: string;
}

/** Told of a run as it goes. Cases come in fixture order. */
export interface Watcher {
  warn(problem: Problem): void;
  begin(total: number, agent: string): void;
  /** `verdict` is the worst of `trials`, and `known` is a failure that the baseline has too. */
  finish(verdict: Verdict, source: LoadedFixture, known: boolean, trials: Verdict[]): void;
  /** How many trials a resumed run took over, and how many it played. */
  resumed?(kept: number, played: number): void;
}

/** How many finished trials may wait in memory behind a slow one. */
const MAX_WAITING_TRIALS = 256;

function* trialsOf(fixtures: Iterable<LoadedFixture>, trials: number): Generator<[LoadedFixture, number]> {
  for (const source of fixtures) for (let trial = 1; trial <= trials; trial++) yield [source, trial];
}

export async function runFixtures(options: RunOptions, watcher: Watcher): Promise<RunView> {
  const part = shardAskedFor(options);
  const prepared = await prepareRun(options);
  const { project, fixtures, extras } = prepared;
  const warn = (problem: Problem): void => watcher.warn(problem);
  const local = await startPlayer(prepared, options, warn);
  let player: Player = local;
  let held: RunFolder | Evidence | undefined;
  try {
    const shard = part && { ...part, cases: fixtures.length };
    const head = { ...local.head, fingerprint: await fingerprintOf(prepared, local, options), shard };
    if (options.queue !== undefined)
      player = await (await import("./queue/host.ts")).queuePlayer(local, prepared, options, warn);
    const folder = new RunFolder(options.out, options.cwd);
    held = folder;
    const earlier = await earlierWork(folder, head, options, warn);
    const trials = new Trials(earlier, folder, project, { ...local, head }, options);
    const evidence = new Evidence(project.policy, head, options, { ...extras, folder });
    held = evidence;
    watcher.begin(shard ? sizeOf(shard) : fixtures.length, project.located.name);
    const play = async ([source, trial]: [LoadedFixture, number]): Promise<[LoadedFixture, Trial]> => [
      source,
      await trials.take(source.fixture, trial, player),
    ];
    const wanted = trialsOf(shard ? membersOf(shard, fixtures) : fixtures, head.trials);
    const concurrency = player.concurrency();
    const results: Trial[] = [];
    for await (const [source, result] of pMapIterable(wanted, play, {
      concurrency,
      backpressure: concurrency + MAX_WAITING_TRIALS,
    })) {
      results.push(result);
      if (results.length < head.trials) continue;
      const all = results.splice(0);
      const traces = all.map(({ trace }) => trace);
      const { verdict, verdicts } = evidence.add(source.fixture, traces, source);
      const warning = await trials.record(source.fixture.id, all, verdict.scores.security === 0);
      if (warning) warn(warning);
      watcher.finish(verdict, source, evidence.isKnown(verdict.fixture_id), verdicts);
    }
    if (options.resume) watcher.resumed?.(trials.kept, trials.played);
    return evidence.seal();
  } finally {
    try {
      await player.close();
    } finally {
      held?.close();
    }
  }
}
