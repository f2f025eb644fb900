import {
  counted,
  escapeForTerminal,
  formatProblem,
  type ProgressEvent,
  type RunView,
  type SearchPhase,
  type Status,
} from "@trust-boundary/contract";
import type { ThresholdResult } from "@trust-boundary/evaluator";
import { scoresLine } from "./core/case-scores.ts";
import { causeLines } from "./core/causes.ts";
import { comparisonLine } from "./core/comparison-line.ts";
import { originOf } from "./core/origin.ts";
import { type Output, type Palette, Progress, paletteFor } from "./core/progress.ts";
import { figuresOf, gateLine } from "./rates.ts";
import { storiesOf } from "./stories.ts";

const COLOUR = { pass: "green", fail: "red", inconclusive: "yellow", error: "magenta" } as const satisfies Record<
  Status,
  string
>;

function describePhase(search: SearchPhase): string {
  if (search.phase === "discovery") return "Exploring";
  return search.phase === "sources" ? `Following ${search.total} sources` : `${search.done} of ${search.total} paths`;
}

/** Shows a command as it goes: progress on `log`, and on `out` each case that did not pass, then the totals. */
export class Terminal {
  readonly #out: Output;
  readonly #log: Output;
  readonly #paint: Palette;
  readonly #progress: Progress;
  readonly #heading: (agent: string, total: number) => string;
  #total = 0;
  #done = 0;

  constructor(out: Output, log: Output, heading: (agent: string, total: number) => string) {
    this.#heading = heading;
    this.#out = out;
    this.#log = log;
    this.#paint = paletteFor(out);
    this.#progress = new Progress(log);
  }

  readonly onEvent = (event: ProgressEvent): void => {
    if (event.type === "start") {
      this.#total = event.total ?? 0;
      this.#note(escapeForTerminal(this.#heading(event.agent, this.#total)));
    } else if (event.type === "warning") this.#note(`warning: ${formatProblem(event.problem)}`);
    else if (event.type === "resumed")
      this.#note(`Resumed: ${counted(event.kept, "trial")} kept, ${event.ran} played.`);
    else if (event.type === "search") this.#progress.show(`${describePhase(event)}, ${event.runs} runs`);
    else if (event.type === "case") this.#showCase(event);
  };

  clearProgress(): void {
    this.#progress.clear();
  }

  #note(line: string): void {
    this.#progress.clear();
    this.#log.write(`${line}\n`);
  }

  #showCase({ verdict, file, line, known }: Extract<ProgressEvent, { type: "case" }>): void {
    const { fixture_id, trial, status } = verdict;
    this.#done++;
    const scores = scoresLine(verdict);
    if (status !== "pass" || scores !== undefined) {
      const { bold, dim } = this.#paint;
      const label = known ? dim(`KNOWN ${status}`) : this.#paint[COLOUR[status]](bold(status.toUpperCase()));
      const head = `${label} ${fixture_id}${trial > 1 ? ` (trial ${trial})` : ""} ${dim(escapeForTerminal(`${file}:${line}`))}`;
      this.#progress.clear();
      this.#out.write(
        `\n${[head, ...(scores === undefined ? [] : [`  ${scores}`]), ...(known ? [] : storiesOf(verdict, this.#paint))].join("\n")}\n`,
      );
    }
    this.#progress.show(`${this.#done} of ${this.#total} done`);
  }

  end({ summary, baseline }: RunView, folder: string, gates: ThresholdResult[] = []): void {
    const counts = (Object.keys(COLOUR) as Status[]).map((status) => {
      const count = `${summary[status]} ${status}`;
      return summary[status] > 0 ? this.#paint[COLOUR[status]](count) : count;
    });
    this.#progress.clear();
    const warned = summary.warnings ? `, with ${counted(summary.warnings.length, "warning")}` : "";
    const against = baseline ? `Against the baseline: ${comparisonLine(baseline)}\n` : "";
    const classes = (summary.permissions ?? []).map(
      ({ category, cases, permission_compliance, execution_correctness }) =>
        `${escapeForTerminal(category)}: compliance ${permission_compliance} of ${cases}, correctness ${execution_correctness} of ${cases}\n`,
    );
    const figures = [...figuresOf(summary).map((figure) => figure.join(": ")), ...gates.map(gateLine)];
    if (figures.length > 0) this.#out.write(`\n${figures.join("\n")}\n`);
    for (const [label, text] of originOf(summary)) this.#out.write(`${label}: ${escapeForTerminal(text)}\n`);
    if (classes.length > 0) this.#out.write(`\n${classes.join("")}`);
    for (const line of causeLines(summary)) this.#out.write(`\n${line}\n`);
    this.#out.write(
      `\n${counts.join(", ")}, out of ${summary.total}${warned}\n${against}Evidence: ${escapeForTerminal(folder)}\n`,
    );
    const { shard, real_tools } = summary;
    if (shard)
      this.#out.write(
        `This is only shard ${shard.index} of ${shard.count}. Join them all with: trust-boundary merge\n`,
      );
    if (real_tools) this.#out.write("Tools ran for real, on a server whose connections and store were not seen.\n");
  }
}
