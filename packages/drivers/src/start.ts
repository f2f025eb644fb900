import { type Fixture, InputError, type JsonObject } from "@trust-boundary/contract";
import type { Project } from "@trust-boundary/project";
import type { Agent } from "@trust-boundary/session";
import { watchStrayErrors } from "./core/stray-errors.ts";
import type { AgentBackend, AgentOptions, BackendOptions } from "./core/types.ts";
import { startWorkers } from "./process/start.ts";

async function startAny(start: BackendOptions): Promise<AgentBackend> {
  const { location, remote, name } = start.project.located;
  if (!remote) return startWorkers(location, start);
  if (start.options.model !== "own") {
    const message =
      "runs with its own model, so it cannot be scanned, hijacked or replayed. Use `run`, with no --model.";
    throw new InputError([{ file: name, message }]);
  }
  if (remote.kind === "gateway") return (await import("./gateway/start.ts")).startGateway(remote.agent, start);
  return (await import("./langgraph-server/start.ts")).startServer(remote.url, start);
}

export async function startAgent(
  project: Project,
  fixtures: Iterable<Fixture>,
  context: JsonObject,
  options: AgentOptions,
): Promise<Agent> {
  const { loaded, located, policy, plugins } = project;
  const { config } = loaded;
  const { workers, timeoutSeconds, budget, timed } = options;
  const running = await startAny({ project, fixtures, context, options });
  const { graph, head, play, close } = running;
  return {
    graph,
    metadata: head,
    workers,
    close,
    graphRunner: (context) => (plan) => play(context, plan),
    contextFor(fixture, trial = 1) {
      let start: number | undefined;
      const clock = (): number => {
        start ??= performance.now();
        return Math.round((performance.now() - start) * 10) / 10;
      };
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
        watchStrayErrors,
        ownModel: located.remote !== undefined,
        ...(timed && { clock }),
      };
    },
  };
}
