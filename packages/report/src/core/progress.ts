import colours from "picocolors";

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

export type Palette = ReturnType<typeof colours.createColors>;

const REDRAW_MS = 80;
/** A log cannot be redrawn, so it gets a line only now and then. */
const LOG_MS = 10_000;

export function paletteFor(output: Output): Palette {
  return colours.createColors(colours.isColorSupported && (output.isTTY === true || Boolean(process.env.FORCE_COLOR)));
}

/** A line that says how far the work has got. */
export class Progress {
  readonly #log: Output;
  #shownAt = performance.now();

  constructor(log: Output) {
    this.#log = log;
  }

  show(text: string): void {
    const { isTTY } = this.#log;
    if (performance.now() - this.#shownAt < (isTTY ? REDRAW_MS : LOG_MS)) return;
    this.#shownAt = performance.now();
    this.#log.write(isTTY ? `\r\x1b[K${text}` : `${text}\n`);
  }

  clear(): void {
    if (this.#log.isTTY) this.#log.write("\r\x1b[K");
  }
}
