// Starts the dashboard's jobs, one at a time, and completes a run's record once its process has gone.
import { randomUUID } from "node:crypto";
import { type Fixture, inputError, replaceFile } from "@trust-boundary/contract";
import { jsonText } from "@trust-boundary/evidence";
import type { RunRequest } from "../api/requests.ts";
import type { JobView } from "../api/views.ts";
import type { DataFolder } from "../store/data-folder.ts";
import { RunRecords } from "../store/run-records.ts";
import { Job } from "./job.ts";
import { problemsOf, withGraphField } from "./problems.ts";
import type { ProjectFlags } from "./protocol.ts";

export class Jobs {
  readonly #entry: string;
  readonly #project: ProjectFlags & { data: string };
  readonly #records: RunRecords;
  #latest: Job | undefined;

  /** `entry` is the file that a job's process runs. */
  constructor(entry: string, flags: ProjectFlags, data: DataFolder) {
    this.#entry = entry;
    this.#project = { ...flags, data: data.dir };
    this.#records = new RunRecords(data);
  }

  get latest(): JobView | undefined {
    return this.#latest?.view;
  }

  isWorkingOn(id: string): boolean {
    return this.#latest?.isActive === true && this.#latest.view.id === id;
  }

  assertIdle(): void {
    if (this.#latest?.isActive)
      throw inputError(this.#latest.view.title, "is still running. Wait for it, or cancel it.");
  }

  startInit(isFirstDraft: boolean, graph = this.#project.graph): void {
    this.assertIdle();
    const about = { id: randomUUID(), title: isFirstDraft ? "Drafting the policy" : "Finding new tools" };
    this.#latest = new Job(this.#entry, { ...this.#project, graph, type: "init" }, about, (view) => {
      if (isFirstDraft) view.problems = view.problems.map(withGraphField);
    });
  }

  /** `config` is the config's fingerprint. Returns the run's id. */
  startRun(request: RunRequest, config: string, dataset?: Fixture[]): string {
    this.assertIdle();
    const id = this.#records.create({ ...request, config });
    if (dataset)
      replaceFile(
        this.#records.pathOf(id, "dataset"),
        jsonText(dataset.map((fixture) => ({ version: 1, ...fixture }))),
      );
    const about = { id, title: request.name, model: request.model };
    this.#latest = new Job(this.#entry, { ...this.#project, type: "run", id }, about, (view) => this.#complete(view));
    return id;
  }

  startExport(id: string, name: string): void {
    this.assertIdle();
    this.#records.update(id, { export: { state: "sending", lines: [] } });
    const about = { id, title: `Export of ${name}` };
    this.#latest = new Job(this.#entry, { ...this.#project, type: "export", id }, about, (view) =>
      this.#complete(view),
    );
  }

  /** Resolves once the job's process has gone. */
  async cancel(): Promise<void> {
    this.#latest?.cancel();
    await this.#latest?.ended;
  }

  forget(): void {
    this.assertIdle();
    this.#latest = undefined;
  }

  /** A run that finished just as it was cancelled stays finished. */
  #complete(view: JobView): void {
    const { id, type, state, problems } = view;
    try {
      const isUnfinished = this.#records.read(id)?.state === "running";
      const ending = {
        state: state === "cancelled" ? state : "failed",
        problems,
        ended: new Date().toISOString(),
      } as const;
      this.#records.update(id, { ...(isUnfinished && ending), ...(type === "run" && { console: view.console }) });
    } catch (error) {
      view.state = "failed";
      view.problems = [...problems, ...problemsOf(error)];
    }
  }
}
