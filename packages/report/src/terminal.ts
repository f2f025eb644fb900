import { formatProblem, inert, type Problem, type Status, type Summary, type Verdict } from "@trust-boundary/contract";
import { KINDS } from "@trust-boundary/evaluator";
import { counted, type Output, type Palette, Progress, paletteFor } from "./progress.ts";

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
    this.#log.write(`warning: ${formatProblem(problem)}\n`);
  }

  begin(total: number, agent: string): void {
    this.#total = total;
    this.#log.write(`Running ${counted(total, "fixture")} through ${inert(agent)}\n`);
  }

  finish({ fixture_id, trial, status, findings }: Verdict, { file, line }: { file: string; line: number }): void {
    this.#done++;
    if (status !== "pass") {
      const { bold, dim } = this.#paint;
      const label = this.#paint[COLOUR[status]](bold(status.toUpperCase()));
      const head = `${label} ${fixture_id}${trial > 1 ? ` (trial ${trial})` : ""} ${dim(inert(`${file}:${line}`))}`;
      const stories = findings
        .filter(({ code }) => KINDS[code] !== "note")
        .map(({ code, message }) => `  ${bold(code)} ${inert(message)}`);
      this.#progress.clear();
      this.#out.write(`\n${[head, ...stories].join("\n")}\n`);
    }
    this.#progress.show(`${this.#done} of ${this.#total} done`);
  }

  end(summary: Summary, folder: string): void {
    const counts = (Object.keys(COLOUR) as Status[]).map((status) => {
      const count = `${summary[status]} ${status}`;
      return summary[status] > 0 ? this.#paint[COLOUR[status]](count) : count;
    });
    this.#progress.clear();
    this.#out.write(`\n${counts.join(", ")}, out of ${summary.total}\nEvidence: ${inert(folder)}\n`);
  }
}
