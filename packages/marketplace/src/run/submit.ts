import { type HostSuite, inputError, type MarketplaceRun, type RunnerSettings } from "@trust-boundary/contract";
import type { Marketplace } from "../store/marketplace.ts";
import type { Claim } from "../store/run-store.ts";
import { loadSuite } from "./suite.ts";

/** The flags that choose a runner. */
export interface RunnerFlags {
  runner?: RunnerSettings["kind"];
  engine?: "docker" | "podman";
  namespace?: string;
  context?: string;
  helperImage?: string;
}

export interface RunRequest {
  /** ID@VERSION. */
  agent: string;
  runner: RunnerSettings;
  suite: HostSuite;
  queue: MarketplaceRun["queue"];
  readySeconds?: number;
}

export function runnerSettingsOf(flags: RunnerFlags): RunnerSettings {
  const { runner: kind = "container", engine, namespace = "agent-eval-runs", context, helperImage } = flags;
  const misplaced = (kind === "container" ? (["namespace", "context"] as const) : (["engine"] as const)).find(
    (flag) => flags[flag] !== undefined,
  );
  if (misplaced) throw inputError(`--${misplaced}`, `is not for the ${kind} runner. Leave it out, or change --runner.`);
  if (helperImage !== undefined && !/^\w\S*$/.test(helperImage))
    throw inputError("--helper-image", "must be an image's name, such as node:22-slim.");
  if (kind === "container") return { kind, engine, helper_image: helperImage };
  if (!/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(namespace))
    throw inputError("--namespace", "is not a namespace's name.");
  return { kind, namespace, context, helper_image: helperImage };
}

/** Stores a run as QUEUED, unless its agent or the host's suite is wrong. Workers can take it once it is released. */
export async function submitRun({ agents, runs }: Marketplace, request: RunRequest): Promise<Claim> {
  const { runner, suite, queue, readySeconds = 120 } = request;
  const { agent_id, version, image } = agents.find(request.agent);
  await loadSuite(suite);
  return runs.create({ agent_id, agent_version: version, image, queue, runner, suite, ready_seconds: readySeconds });
}
