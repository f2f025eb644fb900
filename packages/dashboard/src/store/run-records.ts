// Each run has a folder under `runs/`: its record, the run folder proper, and what it ran. The folder is named by an id
// that is made here. The name that the user gave is only ever data.
import fs from "node:fs";
import { newRunId, RUN_ID } from "@trust-boundary/evidence";
import * as z from "zod";
import { runRequest } from "../api/requests.ts";
import type { DataFolder } from "./data-folder.ts";

const FILES = {
  evidence: "evidence",
  partial: "evidence.partial",
  dataset: "dataset.json",
  recordings: "recordings",
  record: "run.json",
} as const;

const runRecord = z.object({
  version: z.literal(1),
  ...runRequest.shape,
  started: z.iso.datetime(),
  ended: z.iso.datetime().optional(),
  /** A record that says `running` when no job is, belongs to a run that was interrupted. */
  state: z.enum(["running", "finished", "failed", "cancelled"]),
  /** A digest of what the config said when the run started. */
  config: z.string(),
  /** The agent's scripts, as they were when the run started. */
  code: z.array(z.object({ file: z.string(), hash: z.string() })).optional(),
  exitCode: z.int().optional(),
  /** The hash of the run folder's manifest, so that another folder cannot be put in its place. */
  manifest: z.string().optional(),
  problems: z.array(z.string()).optional(),
  export: z.object({ state: z.enum(["sending", "sent", "failed"]), lines: z.array(z.string()) }).optional(),
  console: z
    .array(z.object({ text: z.string(), tone: z.enum(["pass", "fail", "inconclusive", "error"]).optional() }))
    .optional(),
});

export type RunRecord = z.infer<typeof runRecord>;

export class RunRecords {
  readonly #data: DataFolder;

  constructor(data: DataFolder) {
    this.#data = data;
  }

  /** The newest comes first. */
  ids(): string[] {
    const dir = this.#data.pathOf(["runs"]);
    const entries = fs.existsSync(dir) ? fs.readdirSync(dir, { withFileTypes: true }) : [];
    return entries
      .flatMap((entry) => (entry.isDirectory() && RUN_ID.test(entry.name) ? entry.name : []))
      .filter((id) => fs.existsSync(`${dir}/${id}/${FILES.record}`))
      .sort()
      .reverse();
  }

  pathOf(id: string, file: keyof typeof FILES): string {
    return this.#data.pathOf(["runs", id, FILES[file]]);
  }

  read(id: string): RunRecord | undefined {
    return RUN_ID.test(id) ? this.#data.read(["runs", id, FILES.record], runRecord) : undefined;
  }

  /** Returns the new run's id. */
  create(record: Omit<RunRecord, "version" | "started" | "state">): string {
    const started = new Date().toISOString();
    const id = newRunId(started);
    this.#data.write(["runs", id, FILES.record], { version: 1, ...record, started, state: "running" });
    return id;
  }

  update(id: string, changes: Partial<RunRecord>): void {
    const record = this.read(id);
    if (record) this.#data.write(["runs", id, FILES.record], { ...record, ...changes });
  }

  /** A file that the user put beside the run's own stays, and so does the folder round it. */
  remove(id: string): void {
    for (const name of Object.values(FILES)) this.#data.remove(["runs", id], name);
    const dir = this.#data.pathOf(["runs", id]);
    if (fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
  }
}
