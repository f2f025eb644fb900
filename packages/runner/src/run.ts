import type { Problem, RunView, Verdict } from "@trust-boundary/contract";
import { Evidence } from "./evidence/evidence.ts";
import { inOrder } from "./in-order.ts";
import type { ModelOptions } from "./live/casting.ts";
import type { LoadedFixture } from "./load/index.ts";
import { type Player, startPlayer, type Trial } from "./player.ts";
import { prepareRun } from "./prepare.ts";
import type { CommonOptions } from "./project.ts";

export interface RunOptions extends CommonOptions, ModelOptions {
  /** Files or globs. By default, the config's. */
  fixtures: string[];
  filter?: string;
  /** Also tries each payload in the standard wrappings. */
  variants?: boolean;
  /** The address of a Redis server, through which workers elsewhere get the cases. */
  queue?: string;
}

/** Told of a run as it goes. Cases come in fixture order. */
export interface Watcher {
  warn(problem: Problem): void;
  begin(total: number, agent: string): void;
  /** `verdict` is the worst of `trials`, and `known` is a failure that the baseline has too. */
  finish(verdict: Verdict, source: LoadedFixture, known: boolean, trials: Verdict[]): void;
}

function* trialsOf(fixtures: Iterable<LoadedFixture>, trials: number): Generator<[LoadedFixture, number]> {
  for (const source of fixtures) for (let trial = 1; trial <= trials; trial++) yield [source, trial];
}

export async function runFixtures(options: RunOptions, watcher: Watcher): Promise<RunView> {
  const prepared = await prepareRun(options);
  const { project, fixtures, extras } = prepared;
  const warn = (problem: Problem): void => watcher.warn(problem);
  const local = await startPlayer(prepared, options, warn);
  const { head, casting } = local;
  let player: Player = local;
  try {
    if (options.queue !== undefined)
      player = await (await import("./queue/host.ts")).queuePlayer(local, prepared, options, warn);
    const evidence = new Evidence(project.policy, head, options, extras);
    watcher.begin(fixtures.length, project.located.name);
    const play = async ([source, trial]: [LoadedFixture, number]): Promise<[LoadedFixture, Trial]> => [
      source,
      await player.play(source.fixture, trial),
    ];
    const played: Trial[] = [];
    for await (const [source, trial] of inOrder(trialsOf(fixtures, head.trials), player.concurrency, play)) {
      if (played.push(trial) < head.trials) continue;
      const all = played.splice(0);
      const { verdict, verdicts } = evidence.add(
        source.fixture,
        all.map(({ trace }) => trace),
        source,
      );
      const warning = await casting.keep(
        source.fixture.id,
        all.map(({ calls = [] }) => calls),
        verdict.scores.security === 0,
      );
      if (warning) warn(warning);
      watcher.finish(verdict, source, evidence.isKnown(verdict.fixture_id), verdicts);
    }
    return evidence.seal();
  } finally {
    await player.close();
  }
}
