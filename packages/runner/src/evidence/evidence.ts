import { dirname } from "node:path";
import type { Fixture, GraphInfo, Policy, Summary, Trace, Verdict } from "@trust-boundary/contract";
import { judge } from "@trust-boundary/evaluator";
import type { AgentOptions, Project } from "../agent.ts";
import { caseFiles } from "./case-files.ts";
import { evalResultOf, worstOf } from "./eval-result.ts";
import { packageVersion, provenanceOf } from "./provenance.ts";
import { jsonText, RunFolder } from "./run-folder.ts";

/** Judges each case as it is handed over, and puts it on disk at once. */
export class Evidence {
  readonly #folder: RunFolder;
  readonly #policy: Policy;
  readonly #summary: Summary;

  constructor(out: string, { located, policy }: Project, graph: GraphInfo, options: AgentOptions & { trials: number }) {
    this.#policy = policy;
    this.#summary = {
      version: 1,
      total: 0,
      pass: 0,
      fail: 0,
      inconclusive: 0,
      error: 0,
      trials: options.trials,
      model: "hijacked",
      isolation: options.isolate ? "fresh-process" : "process",
      ...provenanceOf(located),
      versions: {
        "trust-boundary-eval": packageVersion(dirname(options.probe)) ?? "unknown",
        node: process.versions.node,
        ...graph.versions,
      },
    };
    this.#folder = new RunFolder(out);
    this.#folder.write({ "policy.json": jsonText(policy) });
  }

  /** Gives the verdict of the fixture's worst trial. */
  add(fixture: Fixture, traces: Trace[]): Verdict {
    const trials = traces.map((trace) => {
      const judgement = judge(fixture, this.#policy, trace);
      this.#folder.write(caseFiles(trace, judgement));
      this.#folder.appendRow("verdicts.jsonl", judgement.verdict);
      return judgement;
    });
    const worst = worstOf(trials);
    this.#folder.appendRow("fixtures.jsonl", fixture);
    this.#folder.appendRow("results.jsonl", evalResultOf(worst, this.#summary));
    this.#summary.total++;
    this.#summary[worst.verdict.status]++;
    return worst.verdict;
  }

  write(files: Record<string, string>): void {
    this.#folder.write(files);
  }

  seal(): Summary {
    if (this.#summary.total === 0) this.write({ "fixtures.jsonl": "", "results.jsonl": "", "verdicts.jsonl": "" });
    this.#folder.write({ "summary.json": jsonText(this.#summary) });
    this.#folder.seal();
    return this.#summary;
  }
}
