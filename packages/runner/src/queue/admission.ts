// Whether a worker may serve a run. A run's spec can ask for less than the worker's operator allowed, never for more.
import { resolve } from "node:path";
import { digest, type Fixture, InputError } from "@trust-boundary/contract";
import type { Project } from "@trust-boundary/project";
import type { RunOptions } from "../core/options.ts";
import { type LocalExecutor, startLocalExecutor } from "../local/executor.ts";
import { type Fingerprint, fingerprintDifferences, fingerprintOf } from "../local/fingerprint.ts";
import { modelOf } from "../local/model-backend.ts";
import { openProject } from "../local/open-project.ts";
import { type Prepared, prepareRun } from "../local/prepare.ts";
import { sourcesOf } from "../local/sources.ts";
import { parseRunSpec, type RunSpec } from "./run-spec.ts";

type WorkerFlag =
  "cwd" | "probe" | "out" | "config" | "configRepo" | "configRevision" | "graph" | "workers" | "recordings";

export interface WorkerOptions extends Pick<RunOptions, WorkerFlag | "realTools"> {
  queue: string;
  /** Serves runs that call a real model. */
  live?: boolean;
  /** Serves only runs that ask for the sandbox. */
  sandbox?: boolean;
}

export interface Admitted {
  executor: LocalExecutor;
  /** Whether the fixture is one that this worker read from its own files. */
  hasFixture(fixture: Fixture): boolean;
}

/** `reason` goes to the host, and `detail` only to the worker's own output. */
export interface Refusal {
  reason: string;
  detail?: string;
}

function major(version: string): string | undefined {
  return version.split(".")[0];
}

function whyRefused({ node, settings }: RunSpec, own: WorkerOptions, project: Project): string | undefined {
  const model = modelOf(settings, project);
  if ((model === "live" || model === "own") && !own.live)
    return "the run calls a real model. To allow that, start the worker with --live.";
  if (own.sandbox && !settings.sandbox && !settings.audit)
    return "it was started with --sandbox. Add --sandbox to the run.";
  if (major(node) !== major(process.versions.node))
    return `it has Node ${process.versions.node}, and the host has ${node}. Use the same major version.`;
  return undefined;
}

function mismatchOf(mine: Fingerprint, hosts: Fingerprint): string | undefined {
  const parts = fingerprintDifferences(mine, hosts);
  if (parts.length === 0) return undefined;
  return `it differs from the host in ${parts.join(", and ")}. Give both the same checkout and packages.`;
}

export class AdmissionCheck {
  readonly #options: WorkerOptions;
  /** Node never reloads a module, so the plugins stay as they were first loaded even if their files change. */
  #pluginsAsLoaded: string | undefined;

  constructor(own: WorkerOptions) {
    this.#options = own;
  }

  /** Checks the worker's own flags and config before any run arrives, and returns the agent's name. */
  async check(): Promise<string> {
    const unused = { timeout: 1, budget: 1, isolate: false, reporters: [] };
    const { project } = await openProject({ ...this.#options, ...unused }, async () => undefined);
    await this.#stalePlugins(project);
    return project.located.name;
  }

  async admit(text: string): Promise<Admitted | Refusal> {
    const spec = parseRunSpec(text);
    if (!spec) return { reason: "it cannot read the run's settings. Install the host's trust-boundary-eval." };
    // This variable decides whether traces have times. It is safe to set, since a worker serves one run at a time.
    process.env.SOURCE_DATE_EPOCH = spec.epoch;
    const options: RunOptions = { ...this.#options, sandbox: false, ...spec.settings, reporters: [] };
    let prepared: Prepared | undefined;
    try {
      prepared = await prepareRun(options);
      const reason = whyRefused(spec, this.#options, prepared.project) ?? (await this.#stalePlugins(prepared.project));
      return reason === undefined ? await this.#start(spec, prepared, options) : { reason };
    } catch (error) {
      // Every worker gets the same spec, so a spec that makes this throw must not end them all.
      if (!(error instanceof InputError))
        return { reason: "it broke while loading the run. See its output.", detail: (error as Error).stack };
      if (prepared) return { reason: error.message };
      // The host chose these files, so their contents are not quoted back to it.
      const files = [...new Set(error.problems.map(({ file }) => file))].slice(0, 5).join(", ");
      return { reason: `it could not load ${files}. Give it the host's files.`, detail: error.message };
    }
  }

  async #start(spec: RunSpec, read: Prepared, options: RunOptions): Promise<Admitted | Refusal> {
    const hostOnly = [...(read.project.hostOnly ?? []), ...spec.hostOnly.map((path) => resolve(options.cwd, path))];
    const prepared = { ...read, project: { ...read.project, hostOnly } };
    const executor = await startLocalExecutor(prepared, options, { onEvent: () => {} });
    let admitted: Admitted | undefined;
    try {
      const reason = mismatchOf(await fingerprintOf(prepared, executor, options), spec.fingerprint);
      if (reason !== undefined) return { reason };
      const fixtureDigests = new Set<string>();
      for (const { fixture } of prepared.fixtures) fixtureDigests.add(digest(fixture));
      admitted = { executor, hasFixture: (fixture) => fixtureDigests.has(digest(fixture)) };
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
