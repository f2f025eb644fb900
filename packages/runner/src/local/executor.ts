import { type Fixture, type Head, InputError, type Problem } from "@trust-boundary/contract";
import { startAgent } from "@trust-boundary/drivers";
import { playTrial } from "@trust-boundary/search";
import { type Agent, contextFor } from "@trust-boundary/session";
import { pluginProblems, worldProblems } from "../checks/plugins.ts";
import { configProblems, fixtureProblems } from "../checks/preflight.ts";
import { warningsOf } from "../checks/warnings.ts";
import type { Player } from "../core/executor.ts";
import { agentOptionsOf, type RunOptions } from "../core/options.ts";
import { type Casting, castingOf, modelOf } from "./model-backend.ts";
import type { Prepared } from "./prepare.ts";
import { headOf } from "./provenance.ts";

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
