import { type Fixture, InputError, type Problem, type RecordedCall, type Trace } from "@trust-boundary/contract";
import { type Agent, startAgent } from "./agent.ts";
import { type Head, headOf } from "./evidence/provenance.ts";
import { type Casting, castingOf, modelOf } from "./live/casting.ts";
import { pluginProblems, worldProblems } from "./plugins/check.ts";
import { configProblems, fixtureProblems } from "./preflight.ts";
import type { Prepared } from "./prepare.ts";
import { agentOptionsOf } from "./project.ts";
import type { RunOptions } from "./run.ts";
import { playTrial } from "./search/trial.ts";
import { contextFor } from "./session/run-once.ts";
import { warningsOf } from "./warnings.ts";

/** One trial, as plain data. */
export interface Trial {
  trace: Trace;
  /** What a real model replied, for its recording. */
  calls?: RecordedCall[];
}

/** Whatever turns a fixture into a trace. */
export interface Player {
  /** How many trials to have under way at once. */
  concurrency(): number;
  play(fixture: Fixture, trial: number): Promise<Trial>;
  close(): void | Promise<void>;
}

export interface LocalPlayer extends Player {
  agent: Agent;
  head: Head;
  casting: Casting;
}

/** Starts the agent on this machine, and checks the config and the fixtures against it. */
export async function startPlayer(
  { project, fixtures }: Prepared,
  options: RunOptions,
  warn: (problem: Problem) => void,
): Promise<LocalPlayer> {
  const model = modelOf(options, project);
  const casting = await castingOf({ ...options, model }, project, fixtures);
  const { trials } = casting;
  const plain = {
    *[Symbol.iterator]() {
      for (const { fixture } of fixtures) yield fixture;
    },
  };
  const [first] = plain;
  const agentOptions = { ...agentOptionsOf(options, fixtures.length * trials), model, jobs: fixtures.length * trials };
  const context = contextFor({ config: project.loaded.config, fixture: first as Fixture });
  const agent = await startAgent(project, plain, context, agentOptions);
  const problems = [...configProblems(project.loaded, agent.graph), ...pluginProblems(project, agent.graph)];
  for (const source of fixtures)
    problems.push(...fixtureProblems(project.loaded, source, agent.graph), ...worldProblems(project, source));
  if (problems.length > 0) {
    agent.close();
    throw new InputError(problems);
  }
  for (const warning of warningsOf(project, fixtures, agent.graph)) warn(warning);
  return {
    agent,
    casting,
    head: headOf(project, agent, { ...options, model, trials }),
    // One more for each worker, so that none waits while the host writes.
    concurrency: () => agent.workers * 2,
    close: agent.close,
    async play(fixture, trial) {
      const replies = await casting.sourceFor(fixture.id, trial);
      const setting = { ...agent.settingFor(fixture, trial), replies };
      const trace = await playTrial(setting, agent.player(setting));
      return { trace, calls: replies?.calls };
    },
  };
}
