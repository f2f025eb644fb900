import type { KeyObject } from "node:crypto";
import type {
  CaseView,
  Fixture,
  Policy,
  Problem,
  Reporter,
  RunMetadata,
  RunView,
  Scan,
  ScanPath,
  Summary,
  Trace,
  Verdict,
} from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import {
  addPermissionScores,
  addToRates,
  addToScoreTotals,
  addToTriageTotals,
  addToUsage,
  judge,
  RULES_REVISION,
  type TriagePlugins,
  triage,
} from "@trust-boundary/evaluator";
import { caseFiles } from "../format/case-files.ts";
import { evalResultOf, worstOf } from "../format/eval-result.ts";
import { jsonText, readKey, sha256 } from "../format/manifest.ts";
import { type ComparedRun, Comparer, outcomeOf, readComparedRun } from "../read/compare.ts";
import type { StoredCase } from "../read/stored-run.ts";
import { FolderWriter } from "./folder-writer.ts";
import { repositoryPaths } from "./provenance.ts";
import type { RunFolder } from "./run-folder.ts";

/** These are read before anything runs, so that a mistake in them costs no time. */
export interface WriterOptions {
  key?: KeyObject;
  baseline?: ComparedRun;
  plugins?: TriagePlugins;
}

export async function readWriterOptions({
  cwd,
  sign,
  baseline,
}: {
  cwd: string;
  sign?: string;
  baseline?: string;
}): Promise<WriterOptions> {
  return {
    key: sign === undefined ? undefined : readKey(sign, cwd, "private"),
    baseline: baseline === undefined ? undefined : await readComparedRun(baseline, cwd),
  };
}

/** A summary without what a writer adds up. The keys stay in their order, which the bytes of summary.json depend on. */
export function storedMetadata(summary: Summary): RunMetadata {
  const {
    version,
    rules,
    total,
    pass,
    fail,
    inconclusive,
    error,
    permissions,
    triage,
    plugin_faults,
    usage,
    rates,
    scores,
    ...metadata
  } = summary;
  return metadata;
}

/** A case to write. One that comes from another run folder also has the verdict and the triage that it got there. */
type CaseInput = Pick<StoredCase, "fixture" | "traces" | "location" | "triage"> & {
  verdict?: Verdict;
  path?: ScanPath;
};

/** Whether a triage of one verdict also explains the other. */
function hasSameCause(a: Verdict | undefined, b: Verdict): boolean {
  return a?.trial === b.trial && a.status === b.status && a.findings[0]?.code === b.findings[0]?.code;
}

/** Judges each case as it is handed over, and puts it on disk at once. */
export class RunWriter {
  readonly #folder: RunFolder;
  readonly #draft: string;
  readonly #files: FolderWriter;
  /** These wait until the run is over, since half of a results file would pass for a valid one. */
  readonly #results = new Spool<unknown>();
  readonly #run: RunView;
  readonly #reporters: Reporter[];
  readonly #key: KeyObject | undefined;
  readonly #comparer: Comparer | undefined;
  readonly #locate: (file: string) => string;
  readonly #plugins: TriagePlugins | undefined;
  readonly #redact: (text: string) => string;

  constructor(
    policy: Policy,
    head: RunMetadata,
    options: { cwd: string; reporters: Reporter[] },
    /** The caller has locked the folder, and decided what to keep there. */
    { key, baseline, plugins, folder }: WriterOptions & { folder: RunFolder },
    /** Takes real keys out of what a triage plugin says, before that is written. */
    redact: (text: string) => string,
  ) {
    const summary: Summary = {
      version: 1,
      rules: RULES_REVISION,
      total: 0,
      pass: 0,
      fail: 0,
      inconclusive: 0,
      error: 0,
      ...head,
    };
    const isReal = head.model === "live" || head.model === "replay";
    if (isReal) summary.usage = { calls: 0, input_tokens: 0, output_tokens: 0 };
    if (isReal || head.model === "own" || head.trials > 1) summary.rates = {};
    this.#run = { summary, policy };
    this.#reporters = options.reporters;
    this.#key = key;
    this.#plugins = plugins;
    this.#redact = redact;
    this.#comparer = baseline && new Comparer(baseline);
    this.#locate = repositoryPaths(options.cwd);
    this.#folder = folder;
    this.#draft = this.#folder.newDraft();
    this.#files = new FolderWriter(this.#draft);
    this.write({ "policy.json": jsonText(policy) });
  }

  /** `file` is relative to where the command runs. `path` is given in a scan. */
  add(fixture: Fixture, traces: Trace[], { file, line }: { file: string; line: number }, path?: ScanPath): CaseView {
    const location = { fixture_id: fixture.id, file: this.#locate(file), line };
    return this.addStored({ fixture, traces, location, path });
  }

  /**
   * Adds a case from another run folder, judged by the latest rules. Its triage is kept unless those changed the cause,
   * since the plugin that gave it may not be at hand.
   */
  addStored({ fixture, traces, location, triage: storedTriage, verdict: storedVerdict, path }: CaseInput): CaseView {
    const { summary, policy } = this.#run;
    const trials = traces.map((trace) => ({ ...judge(fixture, policy, trace), trace }));
    this.#files.write(trials.flatMap((trial) => caseFiles(trial.trace, trial)));
    for (const { verdict, trace } of trials) {
      this.#files.appendRow("verdicts.jsonl", verdict);
      if (summary.usage) addToUsage(summary.usage, trace);
      if (summary.rates) addToRates(summary.rates, fixture, verdict);
      addToScoreTotals(summary, verdict);
    }
    const worst = worstOf(trials);
    this.#files.appendRow("fixtures.jsonl", fixture);
    this.#files.appendRow("locations.jsonl", location);
    this.#results.push(evalResultOf(worst, summary));
    summary.total++;
    if (worst.verdict.scores.permission_compliance !== undefined) {
      summary.permissions ??= [];
      addPermissionScores(summary.permissions, fixture, worst.verdict);
    }
    summary[worst.verdict.status]++;
    const kept = hasSameCause(storedVerdict, worst.verdict) ? storedTriage : undefined;
    const triaged = kept ?? triage(worst, worst.trace, this.#plugins, this.#redact);
    if (triaged) {
      this.#files.appendRow("triage.jsonl", triaged);
      addToTriageTotals(summary, triaged);
    }
    const view = {
      fixture,
      location,
      verdict: worst.verdict,
      trace: worst.trace,
      verdicts: trials.map(({ verdict }) => verdict),
      triage: triaged,
    };
    this.#comparer?.add({ ...outcomeOf(view.verdicts), path });
    for (const reporter of this.#reporters) reporter.add(view);
    return view;
  }

  /** Keeps a warning for the summary and the reports. */
  warn(problem: Problem): void {
    const { summary } = this.#run;
    summary.warnings = [...(summary.warnings ?? []), problem];
  }

  /** Whether the baseline already had this case's failure. */
  isKnown(id: string): boolean {
    return this.#comparer?.isKnown(id) ?? false;
  }

  write(files: Record<string, string>): void {
    this.#files.write(Object.entries(files));
  }

  async seal(scan?: Scan): Promise<RunView> {
    const { policy, summary } = this.#run;
    const scanPolicyHash = scan && sha256(jsonText(policy));
    const baseline = this.#comparer?.finish({ policy, scan, scanPolicyHash, agent: summary.agent });
    const run: RunView = { ...this.#run, scan, baseline };
    for (const rows of ["fixtures", "locations", "verdicts", "triage", "results"])
      this.#files.append(`${rows}.jsonl`, "");
    for (const name of ["summary", "scan", "baseline"] as const) {
      if (run[name]) this.write({ [`${name}.json`]: jsonText(run[name]) });
    }
    for (const reporter of this.#reporters)
      for (const piece of reporter.finish(run)) this.#files.append(reporter.file, piece);
    for (const row of this.#results) this.#files.appendRow("results.jsonl", row);
    await this.#files.seal(this.#key);
    await this.#folder.publish(this.#draft);
    return run;
  }

  /** Releases the output folder, whether or not the run was sealed. */
  close(): void {
    this.#folder.close();
  }
}
