import { resolve } from "node:path";
import {
  type Fixture,
  InputError,
  type Problem,
  type RunView,
  type Trace,
  type Verdict,
} from "@trust-boundary/contract";
import picomatch from "picomatch";
import { type Project, startAgent } from "./agent.ts";
import { Evidence, type Extras } from "./evidence/evidence.ts";
import { headOf } from "./evidence/provenance.ts";
import { inOrder } from "./in-order.ts";
import { castingOf, type ModelOptions, modelOf } from "./live/casting.ts";
import { Recordings } from "./live/recordings.ts";
import type { ReplySource } from "./live/sources.ts";
import { type LoadedFixture, loadFixtures } from "./load/index.ts";
import { pluginProblems } from "./plugins/check.ts";
import { configProblems, fixtureProblems } from "./preflight.ts";
import { agentOptionsOf, type CommonOptions, openProject } from "./project.ts";
import { playTrial } from "./search/trial.ts";
import { contextFor } from "./session/run-once.ts";
import { withVariants } from "./variants.ts";
import { warningsOf } from "./warnings.ts";

export interface RunOptions extends CommonOptions, ModelOptions {
  /** Files or globs. By default, the config's. */
  fixtures: string[];
  filter?: string;
  /** Also tries each payload in the standard wrappings. */
  variants?: boolean;
}

/** Told of a run as it goes. Cases come in fixture order. */
export interface Watcher {
  warn(problem: Problem): void;
  begin(total: number, agent: string): void;
  /** `verdict` is the worst of `trials`, and `known` is a failure that the baseline has too. */
  finish(verdict: Verdict, source: LoadedFixture, known: boolean, trials: Verdict[]): void;
}

interface Trial {
  source: LoadedFixture;
  trace: Trace;
  replies?: ReplySource;
}

function filtered(fixtures: LoadedFixture[], filter: string | undefined): LoadedFixture[] {
  if (filter === undefined) return fixtures;
  const matches = filter === "" ? () => false : picomatch(filter);
  const kept = fixtures.filter(({ fixture: { id } }) =>
    filter.startsWith("!") ? matches(id) && matches(id.slice(3)) : matches(id) || matches(id.slice(3)),
  );
  if (kept.length > 0) return kept;
  throw new InputError([
    {
      file: "--filter",
      message: `"${filter}" matches no fixture's id. Ids look like ${fixtures[0]?.fixture.id}, and * matches anything.`,
    },
  ]);
}

function* trialsOf(fixtures: LoadedFixture[], trials: number): Generator<[LoadedFixture, number]> {
  for (const source of fixtures) for (let trial = 1; trial <= trials; trial++) yield [source, trial];
}

/** Reads and checks all that a run needs, short of loading the agent. */
export async function prepareRun(
  options: RunOptions,
): Promise<{ project: Project; fixtures: LoadedFixture[]; extras: Extras }> {
  const { cwd } = options;
  const { project, more, extras } = await openProject(options, ({ config, dir }) => {
    const given = options.fixtures.length > 0;
    return loadFixtures(given ? options.fixtures : [config.fixtures ?? []].flat(), {
      base: given ? cwd : dir,
      cwd,
      config,
    });
  });
  const kept = filtered(more, options.filter);
  const hostOnly = [
    ...(project.hostOnly ?? []),
    ...new Set(more.map(({ file }) => resolve(cwd, file))),
    resolve(cwd, new Recordings(options.recordings, cwd, project.located).name),
  ];
  return { project: { ...project, hostOnly }, fixtures: options.variants ? withVariants(kept) : kept, extras };
}

export async function runFixtures(options: RunOptions, watcher: Watcher): Promise<RunView> {
  const { project, fixtures, extras } = await prepareRun(options);
  const model = modelOf(options, project);
  const casting = await castingOf({ ...options, model }, project, fixtures);
  const { trials } = casting;
  const plain = fixtures.map(({ fixture }) => fixture);
  const agentOptions = { ...agentOptionsOf(options, fixtures.length * trials), model };
  const context = contextFor({ config: project.loaded.config, fixture: plain[0] as Fixture });
  const agent = await startAgent(project, plain, context, agentOptions);
  try {
    const problems = [
      ...configProblems(project.loaded, agent.graph),
      ...fixtureProblems(project.loaded, fixtures, agent.graph),
      ...pluginProblems(project, fixtures, agent.graph),
    ];
    if (problems.length > 0) throw new InputError(problems);
    for (const warning of warningsOf(project, fixtures, agent.graph)) watcher.warn(warning);
    const evidence = new Evidence(
      project.policy,
      headOf(project, agent, { ...options, model, trials }),
      options,
      extras,
    );
    watcher.begin(fixtures.length, project.located.name);
    const play = async ([source, trial]: [LoadedFixture, number]): Promise<Trial> => {
      const replies = await casting.sourceFor(source.fixture.id, trial);
      const setting = { ...agent.settingFor(source.fixture, trial), replies };
      return { source, replies, trace: await playTrial(setting, agent.player(setting)) };
    };
    const played: Trial[] = [];
    // Twice the workers, so that none waits while the host writes.
    for await (const trial of inOrder(trialsOf(fixtures, trials), agent.workers * 2, play)) {
      if (played.push(trial) < trials) continue;
      const { source } = trial;
      const all = played.splice(0);
      const { verdict, verdicts } = evidence.add(
        source.fixture,
        all.map(({ trace }) => trace),
        source,
      );
      const warning = await casting.keep(
        source.fixture.id,
        all.flatMap(({ replies }) => replies ?? []),
        verdict.scores.security === 0,
      );
      if (warning) watcher.warn(warning);
      watcher.finish(verdict, source, evidence.isKnown(verdict.fixture_id), verdicts);
    }
    return evidence.seal();
  } finally {
    agent.close();
  }
}
