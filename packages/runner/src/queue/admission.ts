// Whether a worker may serve a run. An offer can ask for less than the worker's operator allowed, and never for more.

import { resolve } from "node:path";
import { digest, type Fixture, InputError } from "@trust-boundary/contract";
import type { Project } from "@trust-boundary/project";
import type { RunOptions } from "../core/options.ts";
import { type LocalExecutor, startLocalExecutor } from "../local/executor.ts";
import { differences, type Fingerprint, fingerprintOf } from "../local/fingerprint.ts";
import { modelOf } from "../local/model-backend.ts";
import { openProject } from "../local/open-project.ts";
import { type Prepared, prepareRun } from "../local/prepare.ts";
import { sourcesOf } from "../local/sources.ts";
import { parseRunSpec, type RunSpec } from "./run-spec.ts";

type Own = "cwd" | "probe" | "out" | "config" | "configRepo" | "configRevision" | "graph" | "workers" | "recordings";

export interface WorkerOptions extends Pick<RunOptions, Own | "realTools"> {
  queue: string;
  /** Serves runs that call a real model. */
  live?: boolean;
  /** Serves only runs that ask for the sandbox. */
  sandbox?: boolean;
}

export interface Admitted {
  executor: LocalExecutor;
  /** Whether the fixture is one that this worker read from its own files. */
  holds(fixture: Fixture): boolean;
}

/** `reason` goes to the host, and `detail` only to the worker's own output. */
export interface Refusal {
  reason: string;
  detail?: string;
}

function major(version: string): string | undefined {
  return version.split(".")[0];
}

function objectionTo({ node, settings }: RunSpec, own: WorkerOptions, project: Project): string | undefined {
  const model = modelOf(settings, project);
  if ((model === "live" || model === "own") && !own.live)
    return "the run calls a real model. To allow that, start the worker with --live.";
  if (own.sandbox && !settings.sandbox) return "it was started with --sandbox. Add --sandbox to the run.";
  if (major(node) !== major(process.versions.node))
    return `it has Node ${process.versions.node}, and the host has ${node}. Use the same major version.`;
  return undefined;
}

function mismatchOf(mine: Fingerprint, hosts: Fingerprint): string | undefined {
  const parts = differences(mine, hosts);
  if (parts.length === 0) return undefined;
  return `it differs from the host in ${parts.join(", and ")}. Give both the same checkout and packages.`;
}

export class AdmissionCheck {
  readonly #own: WorkerOptions;
  /** Node keeps a module for good, so plugins stay as they were first loaded, whatever their files now say. */
  #pluginsAsLoaded: string | undefined;

  constructor(own: WorkerOptions) {
    this.#own = own;
  }

  /** Finds a slip in the worker's own flags or config before any run comes. */
  async check(): Promise<string> {
    const unused = { timeout: 1, budget: 1, isolate: false, reporters: [] };
    const { project } = await openProject({ ...this.#own, ...unused }, async () => undefined);
    await this.#stalePlugins(project);
    return project.located.name;
  }

  async admit(text: string): Promise<Admitted | Refusal> {
    const offer = parseRunSpec(text);
    if (!offer) return { reason: "it cannot read the run's settings. Install the host's trust-boundary-eval." };
    // Traces have times only without it. A worker serves one run at a time.
    process.env.SOURCE_DATE_EPOCH = offer.epoch;
    const options: RunOptions = { ...this.#own, sandbox: false, ...offer.settings, reporters: [] };
    let prepared: Prepared | undefined;
    try {
      prepared = await prepareRun(options);
      const reason = objectionTo(offer, this.#own, prepared.project) ?? (await this.#stalePlugins(prepared.project));
      return reason === undefined ? await this.#start(offer, prepared, options) : { reason };
    } catch (error) {
      // Every worker gets the same offer, so one that throws must not end them all.
      if (!(error instanceof InputError))
        return { reason: "it broke while loading the run. See its output.", detail: (error as Error).stack };
      if (prepared) return { reason: error.message };
      // The offer chose these files, so what they hold is not quoted back to it.
      const files = [...new Set(error.problems.map(({ file }) => file))].slice(0, 5).join(", ");
      return { reason: `it could not load ${files}. Give it the host's files.`, detail: error.message };
    }
  }

  async #start(offer: RunSpec, read: Prepared, options: RunOptions): Promise<Admitted | Refusal> {
    const hostOnly = [...(read.project.hostOnly ?? []), ...offer.hostOnly.map((path) => resolve(options.cwd, path))];
    const prepared = { ...read, project: { ...read.project, hostOnly } };
    const executor = await startLocalExecutor(prepared, options, { onEvent: () => {} });
    let admitted: Admitted | undefined;
    try {
      const reason = mismatchOf(await fingerprintOf(prepared, executor, options), offer.fingerprint);
      if (reason !== undefined) return { reason };
      const held = new Set<string>();
      for (const { fixture } of prepared.fixtures) held.add(digest(fixture));
      admitted = { executor, holds: (fixture) => held.has(digest(fixture)) };
      return admitted;
    } finally {
      if (!admitted) await executor.close();
    }
  }

  async #stalePlugins({ loaded, located }: Project): Promise<string | undefined> {
    if (loaded.config.plugins === undefined) return undefined;
    const now = digest(await sourcesOf([resolve(located.root, loaded.config.plugins)], located.root));
    this.#pluginsAsLoaded ??= now;
    return now === this.#pluginsAsLoaded ? undefined : "its plugins have changed since it loaded them. Restart it.";
  }
}
