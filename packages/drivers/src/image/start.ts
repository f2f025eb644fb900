// Runs an agent from an image. One container or pod plays the cases in turn, and is replaced after a case that broke,
// so that work left over from that case cannot reach the next. Once the deadline has passed, or no replacement starts,
// each case that remains is an error.
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorEvent, InputError, inputError, type JsonObject, type TraceEvent } from "@trust-boundary/contract";
import { CONFIG_FILE, type ImageAgent } from "@trust-boundary/project";
import type { RunPlan, RunResult, TrialContext } from "@trust-boundary/session";
import pLimit from "p-limit";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { type AgentResponse, requestAgent, waitUntilReady } from "../gateway/client.ts";
import { LINGER_MS, QUIET_MS } from "../gateway/limits.ts";
import { runBehindGateway, UNKNOWN_GRAPH } from "../gateway/trial.ts";
import { type LinkedImage, linkLocally } from "./links.ts";
import { linkToService } from "./service-link.ts";
import type { ImageRunner, RunningImage } from "./types.ts";

type Failure = Pick<ErrorEvent, "kind" | "message">;

const PAST_DEADLINE: Failure = { kind: "timeout", message: "the run's deadline passed." };
const LOG_SHOWN = 2000;
/** Each try may open a connection through a cluster's API server. */
const READY_EVERY_MS = 250;

/** Settings that would otherwise check nothing, and so pass. */
function assertSupported({ runner }: ImageAgent, { project: { loaded, plugins } }: BackendOptions): void {
  const refuse = (key: string, message: string): InputError =>
    inputError(loaded.file ?? CONFIG_FILE, `${key}: ${message}`, loaded.lineOf([key]));
  if (loaded.config.secrets?.length)
    throw refuse("secrets", "an image is given no canaries. Put a value in a fixture's `context` and `secrets`.");
  if (runner.kind === "kubernetes" && (plugins?.simulators ?? plugins?.witnesses))
    throw refuse("plugins", "the cluster's gateway runs no simulator or witness. Use --runner container.");
}

function failedRun(context: TrialContext, plan: RunPlan, failure: Failure): Promise<RunResult> {
  const turn = async () => ({ status: "broke", ...failure }) as const;
  return runBehindGateway({ atLoad: [], alive: false, turn }, context, plan);
}

class ImageBackend {
  readonly #agent: ImageAgent;
  readonly #setup: BackendOptions;
  readonly #runner: ImageRunner;
  readonly #oneAtATime = pLimit(1);
  readonly #stop = new AbortController();
  readonly #deadline: NodeJS.Timeout;
  #current?: LinkedImage;
  /** Why no further case can run. */
  #failure?: Failure;

  constructor(agent: ImageAgent, setup: BackendOptions, runner: ImageRunner) {
    this.#agent = agent;
    this.#setup = setup;
    this.#runner = runner;
    this.#deadline = setTimeout(() => this.#end(PAST_DEADLINE), Math.min(agent.deadline - Date.now(), 2 ** 31 - 1));
    const { signal } = setup.options;
    signal?.addEventListener("abort", this.#onAbort);
    if (signal?.aborted) this.#onAbort();
  }

  async startImage(): Promise<LinkedImage> {
    const { runId, readySeconds, port } = this.#agent;
    const { project, redact } = this.#setup;
    const [runner, { signal }] = [this.#runner, this.#stop];
    const link = runner.service
      ? linkToService(runner, { runId, config: project.loaded.config, redact }, signal)
      : linkLocally(runner, redact, signal);
    this.#current = await link.catch((error: unknown) => {
      throw this.#failure ? inputError(project.located.name, `did not start: ${this.#failure.message}`) : error;
    });
    const { image, token } = this.#current;
    const isOver = (): boolean => image.ended !== undefined || signal.aborted;
    const failure = await waitUntilReady(image.address, readySeconds, isOver, READY_EVERY_MS);
    if (failure === undefined) return this.#current;
    const why = image.ended
      ? `${image.ended}.`
      : (this.#failure?.message ?? `${failure} It must answer 2xx on port ${port}.`);
    const log = redact((await image.logTail()).replaceAll(token, "[redacted]")).slice(-LOG_SHOWN);
    const file = project.located.name;
    const lines = log.split(/\r?\n/).flatMap((message) => (message.trim() ? { file: "Its log", message } : []));
    throw new InputError([{ file, message: `The agent is not ready: ${why}` }, ...lines]);
  }

  readonly run = (context: TrialContext, plan: RunPlan): Promise<RunResult> =>
    this.#oneAtATime(async () => {
      if (this.#current?.image.ended !== undefined) await this.#stopImage();
      if (!this.#current && !this.#failure)
        await this.startImage().catch((error: unknown) => this.#end(this.#harnessFailure(error)));
      const result = await this.#play(context, plan).catch((error: unknown) =>
        failedRun(context, plan, this.#harnessFailure(error)),
      );
      if (result.events.some(({ type }) => type === "error")) await this.#stopImage();
      return result;
    });

  readonly close = async (): Promise<void> => {
    clearTimeout(this.#deadline);
    this.#setup.options.signal?.removeEventListener("abort", this.#onAbort);
    this.#onAbort();
    await this.#oneAtATime(() => this.#stopImage());
    await this.#runner.close();
  };

  async #play(context: TrialContext, plan: RunPlan): Promise<RunResult> {
    if (this.#failure || !this.#current) return failedRun(context, plan, this.#failure ?? PAST_DEADLINE);
    const { image, play } = this.#current;
    const invoke = (body: JsonObject, signal: AbortSignal): Promise<AgentResponse> => this.#invoke(image, body, signal);
    const linger = (): Promise<void> => sleep(this.#oneAtATime.pendingCount > 0 ? 0 : LINGER_MS);
    const result = await image.workload.record(context, () => play({ context, plan, invoke, linger }));
    const fault = this.#failure ? undefined : await image.findFault?.();
    const isRecorded = result.events.some((event) => event.type === "error" && event.message === fault);
    if (fault && !isRecorded)
      return { ...result, events: [...result.events, { type: "error", kind: "harness", message: fault }] };
    if (image.ended === undefined || result.events.some(({ type }) => type === "error")) return result;
    const message = `The agent answered, but ${image.ended}, so a call may have been lost.`;
    const gap: TraceEvent = { type: "gap", lacks: "spans", message };
    return { ...result, events: [...result.events, gap] };
  }

  async #invoke(image: RunningImage, body: JsonObject, signal: AbortSignal): Promise<AgentResponse> {
    const response = await requestAgent(image.address, "/invoke", AbortSignal.any([signal, this.#stop.signal]), body);
    if ("status" in response || signal.aborted) return response;
    // A container's connections close a moment before its end is known.
    for (let waited = 0; waited < 10 * QUIET_MS && !(image.ended || this.#failure); waited += 50) await sleep(50);
    if (this.#failure) return { failure: this.#failure };
    const fault = await image.findFault?.();
    if (fault) return { failure: { kind: "harness", message: fault } };
    return image.ended ? { failure: { kind: "exit", message: `${image.ended} before it answered.` } } : response;
  }

  /** What cannot be removed now is removed with the run's leftovers. Its token has been revoked either way. */
  async #stopImage(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.stop().catch(() => {});
  }

  #harnessFailure(error: unknown): Failure {
    if (!(error instanceof InputError)) throw error;
    return { kind: "harness", message: error.message };
  }

  #end(failure: Failure): void {
    this.#failure ??= failure;
    this.#stop.abort();
  }

  readonly #onAbort = (): void => this.#end({ kind: "harness", message: "the run was stopped." });
}

export async function startImage(
  agent: ImageAgent,
  setup: BackendOptions,
  openRunner: () => Promise<ImageRunner>,
): Promise<AgentBackend> {
  assertSupported(agent, setup);
  const backend = new ImageBackend(agent, setup, await openRunner());
  await backend.startImage().catch(async (error: unknown) => {
    await backend.close();
    throw error;
  });
  const { run, close } = backend;
  return {
    graph: UNKNOWN_GRAPH,
    head: { isolation: agent.runner.kind === "container" ? "container" : "pod" },
    run,
    close,
  };
}
