// The stored runs as the page sees them: each record, joined to its verified evidence.
import { relative } from "node:path";
import { InputError, inputError } from "@trust-boundary/contract";
import { refusal } from "@trust-boundary/operator/http";
import type { RunDetail, RunRow } from "../api/views.ts";
import type { ConfigFile } from "../policy/config-file.ts";
import { settlementOf } from "../policy/settle.ts";
import { isCodeChanged } from "../store/code-stamp.ts";
import type { RunRecord, RunRecords } from "../store/run-records.ts";
import { complianceOf } from "./compliance.ts";
import { type Evidence, type VerifiedEvidence, Verifier } from "./verifier.ts";

export interface VerifiedRun extends VerifiedEvidence {
  record: RunRecord;
}

const CUT_EXPORT: RunRow["export"] = { state: "failed", lines: ["The export to Langfuse did not finish."] };

/** A record that cannot be read still gets a row, so that one damaged file hides no other run. */
function damagedRecord(id: string, { message }: InputError): RunRecord {
  const request = { name: id, kind: "scan", model: "hijacked", settings: {} } as const;
  return { version: 1, ...request, started: "", state: "failed", config: "", problems: [message] };
}

export class History {
  readonly #records: RunRecords;
  readonly #config: ConfigFile;
  readonly #isWorkingOn: (id: string) => boolean;
  readonly #verifier = new Verifier();

  constructor(records: RunRecords, config: ConfigFile, isWorkingOn: (id: string) => boolean) {
    this.#records = records;
    this.#config = config;
    this.#isWorkingOn = isWorkingOn;
  }

  async rows(): Promise<RunRow[]> {
    const rows: RunRow[] = [];
    for (const id of this.#records.ids()) rows.push((await this.#open(id)).row);
    return rows;
  }

  async detail(id: string, cwd: string): Promise<RunDetail> {
    const { row, record, evidence } = await this.#open(id);
    const reading = this.#config.read();
    const config = reading.state === "valid" ? reading.config : undefined;
    const paths = evidence.isWhole ? (evidence.view.scan?.paths ?? []) : [];
    return {
      ...row,
      folder: evidence.isWhole ? relative(cwd, evidence.run.dir) : "",
      problems: [...(record.problems ?? []), ...(evidence.isWhole ? [] : evidence.problems)],
      console: record.console ?? [],
      settlements: paths.filter(({ state }) => state === "unknown").map((path) => settlementOf(path, config)),
    };
  }

  /** Throws unless the run finished and its folder verifies. */
  async verified(id: string): Promise<VerifiedRun> {
    const { record, evidence } = await this.#open(id);
    if (!evidence.isWhole) throw inputError(record.name, "has no run folder that verifies.");
    return { record, run: evidence.run, view: evidence.view };
  }

  /** Returns how many runs there were. */
  clear(): number {
    const ids = this.#records.ids();
    for (const id of ids) this.#records.remove(id);
    this.#verifier.clear();
    return ids.length;
  }

  async #load(id: string): Promise<{ record: RunRecord; evidence: Evidence }> {
    let record: RunRecord | undefined;
    try {
      record = this.#records.read(id);
      if (!record) throw refusal(404, "No such run.");
      if (record.state !== "finished") return { record, evidence: { isWhole: false, problems: [] } };
      return { record, evidence: await this.#verifier.check(this.#records.pathOf(id, "evidence"), record.manifest) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const problems = record ? [error.message] : [];
      return { record: record ?? damagedRecord(id, error), evidence: { isWhole: false, problems } };
    }
  }

  async #open(id: string): Promise<{ row: RunRow; record: RunRecord; evidence: Evidence }> {
    const isActive = this.#isWorkingOn(id);
    const { record, evidence } = await this.#load(id);
    const { name, kind, model, settings, started, ended, exitCode } = record;
    const state = record.state === "running" && !isActive ? "interrupted" : record.state;
    const view = evidence.isWhole ? evidence.view : undefined;
    const isOutOfDate =
      view !== undefined &&
      (record.config !== this.#config.fingerprint() || isCodeChanged(record.code ?? [], this.#config.cwd));
    const row: RunRow = {
      id,
      name,
      kind,
      model,
      settings,
      started,
      state,
      seconds: ended === undefined ? undefined : (Date.parse(ended) - Date.parse(started)) / 1000,
      compliance: complianceOf({ state, exitCode, view, gaps: evidence.isWhole ? evidence.gaps : [], isOutOfDate }),
      total: view?.summary.total,
      passed: view?.summary.pass,
      export: record.export?.state === "sending" && !isActive ? CUT_EXPORT : record.export,
    };
    return { row, record, evidence };
  }
}
