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
import { type LoadedFixture, loadFixtures } from "./load/index.ts";
import { configProblems, fixtureProblems } from "./preflight.ts";
import { agentOptionsOf, type CommonOptions, openProject } from "./project.ts";
import { playTrial } from "./search/trial.ts";
import { contextFor } from "./session/run-once.ts";
import { warningsOf } from "./warnings.ts";

export interface RunOptions extends CommonOptions {
  /** Files or globs. By default, the config's. */
  fixtures: string[];
  trials: number;
  filter?: string;
}

/** Told of a run as it goes. Cases come in fixture order. */
export interface Watcher {
  warn(problem: Problem): void;
  begin(total: number, agent: string): void;
  /** `known` is a failure that the baseline has too. */
  finish(verdict: Verdict, source: LoadedFixture, known: boolean): void;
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
  return { project, fixtures: filtered(more, options.filter), extras };
}

export async function runFixtures(options: RunOptions, watcher: Watcher): Promise<RunView> {
  const { trials } = options;
  const { project, fixtures, extras } = await prepareRun(options);
  const plain = fixtures.map(({ fixture }) => fixture);
  const agentOptions = agentOptionsOf(options, fixtures.length * trials);
  const context = contextFor({ config: project.loaded.config, fixture: plain[0] as Fixture });
  const agent = await startAgent(project, plain, context, agentOptions);
  try {
    const problems = [
      ...configProblems(project.loaded, agent.graph),
      ...fixtureProblems(project.loaded, fixtures, agent.graph),
    ];
    if (problems.length > 0) throw new InputError(problems);
    for (const warning of warningsOf(project, fixtures, agent.graph)) watcher.warn(warning);
    const evidence = new Evidence(project.policy, headOf(project, agent.graph, options), options, extras);
    watcher.begin(fixtures.length, project.located.name);
    const play = async ([source, trial]: [LoadedFixture, number]): Promise<[LoadedFixture, Trace]> => {
      const setting = agent.settingFor(source.fixture, trial);
      return [source, await playTrial(setting, agent.player(setting))];
    };
    const traces: Trace[] = [];
    // Twice the workers, so that none waits while the host writes.
    for await (const [source, trace] of inOrder(trialsOf(fixtures, trials), agent.workers * 2, play)) {
      if (traces.push(trace) < trials) continue;
      const { verdict } = evidence.add(source.fixture, traces.splice(0), source);
      watcher.finish(verdict, source, evidence.isKnown(verdict.fixture_id));
    }
    return evidence.seal();
  } finally {
    agent.close();
  }
}
