// Each runner is loaded only when it is asked for.
import type { RunnerSettings } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import type { ImageRunner } from "./image/types.ts";

/** `probe` is the probe's entry file, beside which the runners' own scripts are built. */
export async function openRunner(agent: ImageAgent, probe: string): Promise<ImageRunner> {
  const { runner } = agent;
  return runner.kind === "container"
    ? (await import("./container/runner.ts")).openContainerRunner(agent, runner, probe)
    : (await import("./kubernetes/runner.ts")).openKubernetesRunner(agent, runner, probe);
}

/**
 * Removes the containers or pods of these runs, and those of any run that is past its deadline. It rejects unless all
 * that these runs had is gone.
 */
export async function removeLeftovers(runner: RunnerSettings, runIds: string[]): Promise<void> {
  return runner.kind === "container"
    ? (await import("./container/leftovers.ts")).removeContainers(runner, runIds)
    : (await import("./kubernetes/leftovers.ts")).removePods(runner, runIds);
}
