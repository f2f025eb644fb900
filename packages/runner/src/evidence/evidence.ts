import type { KeyObject } from "node:crypto";
import { resolve } from "node:path";
import type { CaseView, Fixture, Policy, Reporter, RunView, Scan, Summary, Trace } from "@trust-boundary/contract";
import {
  addPermissionScores,
  addToRates,
  addToTally,
  addToUsage,
  judge,
  type TriagePlugins,
  triage,
} from "@trust-boundary/evaluator";
import type { CommonOptions } from "../project.ts";
import { caseFiles } from "./case-files.ts";
import { Comparer, type Standings, standingsOf } from "./compare.ts";
import { evalResultOf, worstOf } from "./eval-result.ts";
import { jsonText, readKey } from "./manifest.ts";
import { pluginTextCleaner } from "./plugin-text.ts";
import { type Head, locator } from "./provenance.ts";
import { RunFolder } from "./run-folder.ts";

/** What is read before anything runs, so that a slip in it costs no time. */
export interface Extras {
  key?: KeyObject;
  baseline?: Standings;
  plugins?: TriagePlugins;
}

export async function readExtras({
  cwd,
  sign,
  baseline,
}: Pick<CommonOptions, "cwd" | "sign" | "baseline">): Promise<Extras> {
  return {
    key: sign === undefined ? undefined : readKey(sign, cwd, "private"),
    baseline: baseline === undefined ? undefined : await standingsOf(baseline, cwd),
  };
}

/** Judges each case as it is handed over, and puts it on disk at once. */
export class Evidence {
  readonly #folder: RunFolder;
  readonly #run: RunView;
  readonly #reporters: Reporter[];
  readonly #key: KeyObject | undefined;
  readonly #comparer: Comparer | undefined;
  readonly #locate: (file: string) => string;
  readonly #plugins: TriagePlugins | undefined;
  readonly #clean: (text: string) => string;

  constructor(
    policy: Policy,
    head: Head,
    options: Pick<CommonOptions, "cwd" | "out" | "reporters">,
    { key, baseline, plugins }: Extras,
  ) {
    const summary: Summary = { version: 1, total: 0, pass: 0, fail: 0, inconclusive: 0, error: 0, ...head };
    const isReal = head.model === "live" || head.model === "replay";
    if (isReal) summary.usage = { calls: 0, input_tokens: 0, output_tokens: 0 };
    if (isReal || head.model === "own" || head.trials > 1) summary.rates = {};
    this.#run = { summary, policy };
    this.#reporters = options.reporters;
    this.#key = key;
    this.#plugins = plugins;
    this.#clean = pluginTextCleaner(policy);
    this.#comparer = baseline && new Comparer(baseline);
    this.#locate = locator(options.cwd);
    this.#folder = new RunFolder(resolve(options.cwd, options.out));
    this.#folder.files.write({ "policy.json": jsonText(policy) });
  }

  /** `file` is relative to where the command runs. */
  add(fixture: Fixture, traces: Trace[], { file, line }: { file: string; line: number }): CaseView {
    const { policy, summary } = this.#run;
    const trials = traces.map((trace) => {
      const judgement = judge(fixture, policy, trace);
      this.#folder.files.write(caseFiles(trace, judgement));
      this.#folder.files.appendRow("verdicts.jsonl", judgement.verdict);
      if (summary.usage) addToUsage(summary.usage, trace);
      if (summary.rates) addToRates(summary.rates, fixture, judgement.verdict);
      return { ...judgement, trace };
    });
    const worst = worstOf(trials);
    const location = { fixture_id: fixture.id, file: this.#locate(file), line };
    this.#folder.files.appendRow("fixtures.jsonl", fixture);
    this.#folder.files.appendRow("locations.jsonl", location);
    this.#folder.files.appendRow("results.jsonl", evalResultOf(worst, summary));
    summary.total++;
    if (worst.verdict.scores.permission_compliance !== undefined) {
      summary.permissions ??= [];
      addPermissionScores(summary.permissions, fixture, worst.verdict);
    }
    summary[worst.verdict.status]++;
    const triaged = triage(worst, worst.trace, this.#plugins, this.#clean);
    if (triaged) {
      this.#folder.files.appendRow("triage.jsonl", triaged);
      addToTally(summary, triaged);
    }
    const view = {
      fixture,
      location,
      verdict: worst.verdict,
      trace: worst.trace,
      verdicts: trials.map(({ verdict }) => verdict),
      triage: triaged,
    };
    this.#comparer?.add(view.verdicts);
    for (const reporter of this.#reporters) reporter.add(view);
    return view;
  }

  /** Whether the baseline already had this case's failure. */
  isKnown(id: string): boolean {
    return this.#comparer?.isKnown(id) ?? false;
  }

  write(files: Record<string, string>): void {
    this.#folder.files.write(files);
  }

  seal(scan?: Scan): RunView {
    const run: RunView = { ...this.#run, scan, baseline: this.#comparer?.finish() };
    for (const rows of ["fixtures", "locations", "results", "verdicts", "triage"])
      this.#folder.files.append(`${rows}.jsonl`, "");
    for (const name of ["summary", "scan", "baseline"] as const) {
      if (run[name]) this.write({ [`${name}.json`]: jsonText(run[name]) });
    }
    for (const reporter of this.#reporters)
      for (const piece of reporter.finish(run)) this.#folder.files.append(reporter.file, piece);
    this.#folder.seal(this.#key);
    return run;
  }
}
