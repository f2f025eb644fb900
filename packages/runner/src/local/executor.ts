import { type Fixture, InputError, type Problem, type RunControl, type RunMetadata } from "@trust-boundary/contract";
import { startAgent } from "@trust-boundary/drivers";
import { runTrial } from "@trust-boundary/search";
import { type Agent, runtimeContextOf } from "@trust-boundary/session";
import { unauditedWarnings } from "../checks/audit.ts";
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
  metadata: RunMetadata;
  backend: ModelBackend;
}

/** Starts the agent on this machine, and checks the config and the fixtures against it. */
export async function startLocalExecutor(
  { project, fixtures }: Prepared,
  options: RunOptions,
  { signal, onEvent }: RunControl,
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
  const jobs = fixtures.length * trials;
  const agentOptions = { ...agentOptionsOf(options, jobs), model, jobs, signal };
  const context = runtimeContextOf({ config: project.loaded.config, fixture: first as Fixture });
  const agent = await startAgent(project, plain, context, agentOptions);
  let warnings: Problem[];
  try {
    const problems = [...configProblems(project.loaded, agent.graph), ...pluginProblems(project, agent.graph)];
    for (const source of fixtures)
      problems.push(...fixtureProblems(project.loaded, source, agent.graph), ...worldProblems(project, source));
    if (problems.length > 0) throw new InputError(problems);
    warnings = [...(project.origin?.warnings ?? []), ...warningsOf(project, fixtures, agent.graph)];
    const tools = agent.graph.tools.flatMap(({ name, kind }) => (kind === "tool" ? name : []));
    if (options.audit === true) warnings.push(...unauditedWarnings(project, tools));
    for (const problem of warnings) onEvent({ type: "warning", problem });
  } catch (error) {
    await agent.close();
    throw error;
  }
  return {
    agent,
    backend,
    metadata: {
      ...metadataOf(project, agent, { ...options, model, trials }),
      ...(warnings.length > 0 && { warnings }),
    },
    // Two trials for each worker, so that no worker is idle while the host writes.
    concurrency: () => agent.workers * 2,
    close: agent.close,
    async run(fixture, trial) {
      const replies = await backend.sourceFor(fixture.id, trial);
      const context = { ...agent.contextFor(fixture, trial), replies };
      const trace = await runTrial(context, agent);
      return { trace, calls: replies?.calls };
    },
  };
}
