import { type Fixture, inputError, type JsonObject } from "@trust-boundary/contract";
import { type Project, realSecrets, redactor } from "@trust-boundary/project";
import type { Agent } from "@trust-boundary/session";
import { assertCanTrace } from "./audit/tracer.ts";
import { trialClock } from "./core/clock.ts";
import { watchStrayErrors } from "./core/stray-errors.ts";
import type { AgentBackend, AgentOptions, BackendOptions } from "./core/types.ts";
import { startWithAdvice } from "./process/load-advice.ts";
import { startWorkers } from "./process/start.ts";
import { openRunner } from "./runners.ts";

async function startBackend(setup: BackendOptions): Promise<AgentBackend> {
  const { location, remote, name } = setup.project.located;
  if (!remote) return startWithAdvice(setup, (tried) => startWorkers(location, tried));
  if (setup.options.model !== "own") {
    const message =
      "runs with its own model, so it cannot be scanned, hijacked or replayed. Use `run`, with no --model.";
    throw inputError(name, message);
  }
  if (remote.kind === "gateway") return (await import("./gateway/start.ts")).startGateway(remote.agent, setup);
  if (remote.kind === "image") {
    const open = () => openRunner(remote.agent, setup.options.probe);
    return (await import("./image/start.ts")).startImage(remote.agent, setup, open);
  }
  return (await import("./langgraph-server/start.ts")).startServer(remote.url, setup);
}

export async function startAgent(
  project: Project,
  fixtures: Iterable<Fixture>,
  context: JsonObject,
  options: AgentOptions,
): Promise<Agent> {
  const { loaded, located, policy, plugins } = project;
  const { config } = loaded;
  const { workers, timeoutSeconds, budget, timed, audit } = options;
  if (audit) assertCanTrace();
  const redact = redactor(realSecrets(located, config, policy), policy, [[config], fixtures]);
  const { graph, head, run, close } = await startBackend({ project, fixtures, context, options, redact }).catch(
    (error: unknown) => {
      // An agent that the caller stopped while it loaded has no fault to report.
      throw options.signal?.aborted ? options.signal.reason : error;
    },
  );
  return {
    graph,
    metadata: audit ? { ...head, audit: audit === true ? "agent" : "jail" } : head,
    workers,
    close,
    graphRunner: (context) => (plan) => run(context, plan),
    contextFor(fixture, trial = 1) {
      return {
        fixture,
        policy,
        config,
        graph,
        trial,
        timeoutSeconds,
        budget,
        root: located.root,
        plugins,
        shapes: new Map(),
        watchStrayErrors,
        ownModel: located.remote !== undefined,
        ...(audit && { audit: true }),
        ...(timed && { clock: trialClock() }),
      };
    },
  };
}
