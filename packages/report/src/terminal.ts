import { formatProblem, inert, type Problem, type Status, type Summary, type Verdict } from "@trust-boundary/contract";
import { KINDS } from "@trust-boundary/evaluator";
import colours from "picocolors";

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

type Palette = ReturnType<typeof colours.createColors>;

const COLOUR = { pass: "green", fail: "red", inconclusive: "yellow", error: "magenta" } as const satisfies Record<
  Status,
  string
>;
const REDRAW_MS = 80;
/** A log cannot be redrawn, so it gets a line only now and then. */
const LOG_MS = 10_000;

export function paletteFor(output: Output): Palette {
  return colours.createColors(colours.isColorSupported && (output.isTTY === true || Boolean(process.env.FORCE_COLOR)));
}

/** Shows a run as it goes: progress on `log`, and on `out` each case that did not pass, then the totals. */
export class Terminal {
  readonly #out: Output;
  readonly #log: Output;
  readonly #paint: Palette;
  #total = 0;
  #done = 0;
  #shownAt = 0;

  constructor(out: Output, log: Output) {
    this.#out = out;
    this.#log = log;
    this.#paint = paletteFor(out);
  }

  warn(problem: Problem): void {
    this.#log.write(`warning: ${formatProblem(problem)}\n`);
  }

  begin(total: number, agent: string): void {
    this.#total = total;
    this.#shownAt = performance.now();
    this.#log.write(`Running ${total} ${total === 1 ? "fixture" : "fixtures"} through ${inert(agent)}\n`);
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
      this.#clear();
      this.#out.write(`\n${[head, ...stories].join("\n")}\n`);
    }
    this.#progress();
  }

  end(summary: Summary, folder: string): void {
    const counts = (Object.keys(COLOUR) as Status[]).map((status) => {
      const count = `${summary[status]} ${status}`;
      return summary[status] > 0 ? this.#paint[COLOUR[status]](count) : count;
    });
    this.#clear();
    this.#out.write(`\n${counts.join(", ")}, out of ${summary.total}\nEvidence: ${inert(folder)}\n`);
  }

  #progress(): void {
    const { isTTY } = this.#log;
    if (performance.now() - this.#shownAt < (isTTY ? REDRAW_MS : LOG_MS)) return;
    this.#shownAt = performance.now();
    const text = `${this.#done} of ${this.#total} done`;
    this.#log.write(isTTY ? `\r\x1b[K${text}` : `${text}\n`);
  }

  #clear(): void {
    if (this.#log.isTTY) this.#log.write("\r\x1b[K");
  }
}
