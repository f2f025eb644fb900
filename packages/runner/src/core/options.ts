import { availableParallelism } from "node:os";
import type { Reporter } from "@trust-boundary/contract";
import type { AgentOptions } from "@trust-boundary/drivers";
import type { Thresholds } from "@trust-boundary/evaluator";
import { fixedTime } from "@trust-boundary/evidence";
import type { MadeProject } from "@trust-boundary/project";

export interface ModelOptions extends Thresholds {
  model?: "hijacked" | "live" | "replay";
  /** By default 1, or in a replay as many as were recorded. */
  trials?: number;
  /** The folder of recordings. */
  recordings?: string;
  /** The most calls that a live run may make. */
  maxCalls?: number;
}

export interface CommonOptions {
  cwd: string;
  /** The probe's entry file. */
  probe: string;
  config?: string;
  /** A git repository that holds the config and its fixtures, and the commit to take them from. */
  configRepo?: string;
  configRevision?: string;
  graph?: string;
  /** Takes the place of the config, the graph and the fixtures. */
  made?: MadeProject;
  out: string;
  workers?: number;
  timeout: number;
  isolate: boolean;
  sandbox?: boolean;
  /** Traces system calls: of the agent, which it puts in the sandbox, and of the jails; or of the jails alone. */
  audit?: boolean | "jail";
  realTools?: boolean;
  budget: number;
  reporters: Reporter[];
  /** A PEM file with the key that signs the run. It is read by the host alone. */
  sign?: string;
  /** A run folder whose failures are known. */
  baseline?: string;
}

export type AgentFlags = Omit<CommonOptions, "out" | "reporters" | "sign" | "baseline">;

/** Each worker costs a whole import of the agent, in time and in memory. */
const MAX_WORKERS = 8;

export function agentOptionsOf(
  { cwd, probe, workers, timeout, isolate, sandbox, audit, realTools, budget }: AgentFlags,
  jobs: number,
): AgentOptions {
  const wanted = workers ?? Math.min(availableParallelism(), MAX_WORKERS);
  return {
    cwd,
    probe,
    isolate,
    sandbox: sandbox || audit === true,
    audit,
    realTools,
    budget,
    workers: Math.min(wanted, jobs),
    timeoutSeconds: timeout,
    timed: fixedTime() === undefined,
  };
}

export interface RunOptions extends CommonOptions, ModelOptions {
  /** Files or globs. By default, the config's. */
  fixtures: string[];
  filter?: string;
  /** Also tries each payload in the standard wrappings. */
  variants?: boolean;
  /** The address of a Redis server, through which workers elsewhere get the cases. */
  queue?: string;
  /** Keeps the sound trials of the run that is at `out`, finished or not. */
  resume?: boolean;
  /** Runs only one part of the fixtures, such as `2/4`. */
  shard?: string;
}
