import { type Fixture, InputError, type Problem, type RunMetadata } from "@trust-boundary/contract";
import { startAgent } from "@trust-boundary/drivers";
import { runTrial } from "@trust-boundary/search";
import { type Agent, runtimeContextOf } from "@trust-boundary/session";
import { pluginProblems, worldProblems } from "../checks/plugins.ts";
import { configProblems, fixtureProblems } from "../checks/preflight.ts";
import { warningsOf } from "../checks/warnings.ts";
import type { TrialExecutor } from "../core/executor.ts";
import { agentOptionsOf, type RunOptions } from "../core/options.ts";
import { type ModelBackend, modelOf, openModelBackend } from "./model-backend.ts";
import type { Prepared } from "./prepare.ts";
import { metadataOf } from "./provenance.ts";

export interface LocalExecutor extends TrialExecutor {
  agent: Agent;
  head: RunMetadata;
  backend: ModelBackend;
}

/** Starts the agent on this machine, and checks the config and the fixtures against it. */
export async function startLocalExecutor(
  { project, fixtures }: Prepared,
  options: RunOptions,
  warn: (problem: Problem) => void,
): Promise<LocalExecutor> {
  const model = modelOf(options, project);
  const backend = await openModelBackend({ ...options, model }, project, fixtures);
  const { trials } = backend;
  const plain = {
    *[Symbol.iterator]() {
      for (const { fixture } of fixtures) yield fixture;
    },
  };
  const [first] = plain;
  const agentOptions = { ...agentOptionsOf(options, fixtures.length * trials), model, jobs: fixtures.length * trials };
  const context = runtimeContextOf({ config: project.loaded.config, fixture: first as Fixture });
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
    backend,
    head: metadataOf(project, agent, { ...options, model, trials }),
    // One more for each worker, so that none waits while the host writes.
    concurrency: () => agent.workers * 2,
    close: agent.close,
    async run(fixture, trial) {
      const replies = await backend.sourceFor(fixture.id, trial);
      const context = { ...agent.contextFor(fixture, trial), replies };
      const trace = await runTrial(context, agent.graphRunner(context));
      return { trace, calls: replies?.calls };
    },
  };
}
