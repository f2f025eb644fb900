// Each trial is reused from an earlier run if a valid one is there, and is run otherwise.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Fixture, MAX_DEPTH, type Policy, type Problem, validateTrace } from "@trust-boundary/contract";
import { isTooDeep, judge } from "@trust-boundary/evaluator";
import { caseFolder, type RunFolder } from "@trust-boundary/evidence";
import type { Project } from "@trust-boundary/project";
import type { TrialExecutor, TrialResult } from "../core/executor.ts";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "../local/executor.ts";
import type { ModelBackend } from "../local/model-backend.ts";
import { Recordings } from "../local/recordings.ts";
import type { EarlierTrials } from "./earlier-run.ts";

type Unchecked = Omit<TrialResult, "trace"> & { trace?: unknown };

/** Undefined if the earlier run was killed before or while it wrote the file. */
function readJsonIfWhole<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export class TrialSource {
  kept = 0;
  ran = 0;
  readonly #earlier: EarlierTrials | undefined;
  readonly #policy: Policy;
  readonly #backend: ModelBackend;
  readonly #recordings: Recordings | undefined;
  /** A trial with a real model costs money and cannot be repeated, so it is saved here as soon as it finishes. */
  readonly #journal: string | undefined;

  constructor(
    earlier: EarlierTrials | undefined,
    folder: RunFolder,
    { policy, located }: Project,
    { backend, metadata: { model } }: LocalExecutor,
    { recordings, cwd }: RunOptions,
  ) {
    this.#earlier = earlier;
    this.#policy = policy;
    this.#backend = backend;
    this.#recordings = model === "live" ? new Recordings(recordings, cwd, located) : undefined;
    this.#journal = model === "live" || model === "own" ? join(folder.dir, "paid") : undefined;
    if (this.#journal) mkdirSync(this.#journal, { recursive: true });
  }

  async reuseOrRun(fixture: Fixture, trial: number, executor: TrialExecutor): Promise<TrialResult> {
    const journalFile = this.#journal && join(this.#journal, `${fixture.id}.${trial}.json`);
    for (const { trace, calls } of this.#candidates(fixture.id, trial, journalFile)) {
      if (isTooDeep(trace, MAX_DEPTH)) continue;
      const checked = validateTrace(trace);
      if (!checked.ok || checked.value.fixture_id !== fixture.id || checked.value.trial !== trial) continue;
      const { status, scores } = judge(fixture, this.#policy, checked.value).verdict;
      // A violation stands, whatever broke after it.
      if (status === "error" && scores.security !== 0) continue;
      this.kept++;
      return { trace: checked.value, calls };
    }
    const result = await executor.run(fixture, trial);
    this.ran++;
    if (journalFile) writeFileSync(journalFile, JSON.stringify(result));
    return result;
  }

  /** A trial that was taken from a run folder comes without its replies, which are in the recording already. */
  async saveRecording(id: string, trials: TrialResult[], violated: boolean): Promise<Problem | undefined> {
    if (!this.#recordings || trials.every(({ calls }) => !calls)) return undefined;
    const before = trials.every(({ calls }) => calls) ? undefined : await this.#recordings.read(id);
    const known = trials.flatMap(({ calls }, index) => {
      const replies = calls ?? before?.trials[index]?.calls;
      return replies ? [replies] : [];
    });
    const warning = await this.#backend.saveCalls(id, known, violated);
    if (warning || known.length === trials.length) return warning;
    const message = `has ${known.length} of ${trials.length} trials, since the replies of the rest were not there to keep.`;
    return { file: join(this.#recordings.name, `${id}.json`), message };
  }

  *#candidates(id: string, trial: number, journalFile: string | undefined): Generator<Unchecked> {
    if (!this.#earlier) return;
    const { drafts, finished } = this.#earlier;
    const file = `${caseFolder({ fixture_id: id, trial })}/tool-trace.json`;
    if (journalFile) yield readJsonIfWhole<Unchecked>(journalFile) ?? {};
    for (const draft of drafts) yield { trace: readJsonIfWhole(join(draft, file)) };
    if (finished) yield { trace: finished.json(file) };
  }
}
