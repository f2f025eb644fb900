// Where a run's model replies come from (the script, a provider or a recording), and whether they are recorded.
import { InputError, inputError, type Problem, type RecordedCall, tryStep } from "@trust-boundary/contract";
import type { AgentOptions } from "@trust-boundary/drivers";
import type { LoadedFixture, Project } from "@trust-boundary/project";
import { liveSource, type ReplySource, replaySource } from "@trust-boundary/session";
import type { ModelOptions } from "../core/options.ts";
import { Recordings } from "./recordings.ts";

export interface ModelBackend {
  trials: number;
  /** Undefined when the scripted model is used. */
  sourceFor(id: string, trial: number): Promise<ReplySource> | undefined;
  /** Saves a fixture's model calls after its last trial, and may return a warning. */
  saveCalls(id: string, trials: RecordedCall[][], violated: boolean): Promise<Problem | undefined> | undefined;
}

async function openReplay(
  recordings: Recordings,
  fixtures: Iterable<LoadedFixture>,
  trials: number | undefined,
): Promise<ModelBackend> {
  const problems: Problem[] = [];
  let recordedTrials = 0;
  for (const { fixture } of fixtures) {
    const recording = await tryStep(problems, () => recordings.read(fixture.id));
    recordedTrials = Math.max(recordedTrials, recording?.trials.length ?? 0);
  }
  if (problems.length > 0) throw new InputError(problems);
  if (recordedTrials === 0) {
    const message =
      "has no recording of these fixtures. Make them with --model live, or name their folder with --recordings.";
    throw inputError(recordings.name, message);
  }
  return {
    trials: trials ?? recordedTrials,
    sourceFor: async (id, trial) => replaySource((await recordings.read(id))?.trials[trial - 1]?.calls),
    saveCalls: () => undefined,
  };
}

/** A remote agent always calls its own model, so `live` means `own` for it. */
export function modelOf(
  options: ModelOptions & Pick<AgentOptions, "sandbox" | "audit">,
  { located }: Project,
): NonNullable<AgentOptions["model"]> {
  const model = located.remote && (options.model ?? "live") === "live" ? "own" : (options.model ?? "hijacked");
  if (model === "hijacked" && (options.maxAttackSuccess ?? options.minUtility) !== undefined) {
    const message =
      "a threshold would let an open path pass, since the hijacked model is always fooled. Use live or replay.";
    throw inputError("--model", message);
  }
  if (model === "live" && (options.sandbox || options.audit === true)) {
    const flag = options.sandbox ? "--sandbox" : "--audit";
    const message = `has no network, so it cannot reach a live model. Record without ${flag}, then use --model replay with it.`;
    throw inputError(flag, message);
  }
  if (model === "own" && options.maxCalls !== undefined)
    throw inputError("--max-calls", "cannot cap a remote agent, whose model calls are out of sight.");
  return model;
}

export async function openModelBackend(
  options: Omit<ModelOptions, "model"> & Pick<AgentOptions, "cwd" | "model">,
  project: Project,
  fixtures: Iterable<LoadedFixture>,
): Promise<ModelBackend> {
  const { model = "hijacked", trials, maxCalls = Infinity } = options;
  if (model === "hijacked" || model === "own")
    return { trials: trials ?? 1, sourceFor: () => undefined, saveCalls: () => undefined };
  const recordings = new Recordings(options.recordings, options.cwd, project.located);
  if (model === "replay") return openReplay(recordings, fixtures, trials);
  const budget = { made: 0, max: maxCalls };
  recordings.createFolder();
  return {
    trials: trials ?? 1,
    sourceFor: async () => liveSource(budget),
    saveCalls: (id, calls, violated) => recordings.write(id, calls, violated),
  };
}
