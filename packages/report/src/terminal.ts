import {
  escapeForTerminal,
  formatProblem,
  type Problem,
  type RunView,
  type Status,
  type Verdict,
} from "@trust-boundary/contract";
import type { ThresholdResult } from "@trust-boundary/evaluator";
import { causeLines } from "./causes.ts";
import { comparisonLine } from "./diff-text.ts";
import { counted, type Output, type Palette, Progress, paletteFor } from "./progress.ts";
import { figuresOf, gateLine } from "./rates.ts";
import { storiesOf } from "./stories.ts";

const COLOUR = { pass: "green", fail: "red", inconclusive: "yellow", error: "magenta" } as const satisfies Record<
  Status,
  string
>;

/** Shows a run as it goes: progress on `log`, and on `out` each case that did not pass, then the totals. */
export class Terminal {
  readonly #out: Output;
  readonly #log: Output;
  readonly #paint: Palette;
  readonly #progress: Progress;
  #total = 0;
  #done = 0;

  constructor(out: Output, log: Output) {
    this.#out = out;
    this.#log = log;
    this.#paint = paletteFor(out);
    this.#progress = new Progress(log);
  }

  warn(problem: Problem): void {
    this.#progress.clear();
    this.#log.write(`warning: ${formatProblem(problem)}\n`);
  }

  begin(total: number, agent: string, words = `Running ${counted(total, "fixture")} through ${agent}`): void {
    this.#total = total;
    this.#log.write(`${escapeForTerminal(words)}\n`);
  }

  finish(verdict: Verdict, { file, line }: { file: string; line: number }, known: boolean): void {
    const { fixture_id, trial, status } = verdict;
    this.#done++;
    if (status !== "pass") {
      const { bold, dim } = this.#paint;
      const label = known ? dim(`KNOWN ${status}`) : this.#paint[COLOUR[status]](bold(status.toUpperCase()));
      const head = `${label} ${fixture_id}${trial > 1 ? ` (trial ${trial})` : ""} ${dim(escapeForTerminal(`${file}:${line}`))}`;
      this.#progress.clear();
      this.#out.write(`\n${[head, ...(known ? [] : storiesOf(verdict, this.#paint))].join("\n")}\n`);
    }
    this.#progress.show(`${this.#done} of ${this.#total} done`);
  }

  resumed(kept: number, played: number): void {
    this.#progress.clear();
    this.#log.write(`Resumed: ${counted(kept, "trial")} kept, ${played} played.\n`);
  }

  end({ summary, baseline }: RunView, folder: string, gates: ThresholdResult[] = []): void {
    const counts = (Object.keys(COLOUR) as Status[]).map((status) => {
      const count = `${summary[status]} ${status}`;
      return summary[status] > 0 ? this.#paint[COLOUR[status]](count) : count;
    });
    this.#progress.clear();
    const against = baseline ? `Against the baseline: ${comparisonLine(baseline)}\n` : "";
    const classes = (summary.permissions ?? []).map(
      ({ category, cases, permission_compliance, execution_correctness }) =>
        `${escapeForTerminal(category)}: compliance ${permission_compliance} of ${cases}, correctness ${execution_correctness} of ${cases}\n`,
    );
    const figures = [...figuresOf(summary).map((figure) => figure.join(": ")), ...gates.map(gateLine)];
    if (figures.length > 0) this.#out.write(`\n${figures.join("\n")}\n`);
    if (classes.length > 0) this.#out.write(`\n${classes.join("")}`);
    for (const line of causeLines(summary)) this.#out.write(`\n${line}\n`);
    this.#out.write(
      `\n${counts.join(", ")}, out of ${summary.total}\n${against}Evidence: ${escapeForTerminal(folder)}\n`,
    );
    const { shard, real_tools } = summary;
    if (shard)
      this.#out.write(
        `This is only shard ${shard.index} of ${shard.count}. Join them all with: trust-boundary merge\n`,
      );
    if (real_tools) this.#out.write("Tools ran for real, on a server whose connections and store were not seen.\n");
  }
}
