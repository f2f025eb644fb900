import type { ChildProcess } from "node:child_process";

/** Node says this on stderr, and then aborts. A long native stack follows it. */
const OUT_OF_HEAP =
  /(FATAL ERROR:|Fatal JavaScript|Fatal process) .{0,150}(out of memory|Allocation failed|invalid size)/;
const OVERLAP = 200;

export const MORE_HEAP =
  'Look for a leak, or enlarge the heap in the config: env: { NODE_OPTIONS: "--max-old-space-size=8192" }';

/** Says why a process ended. It must be made before the process has written to stderr. */
export class ExitCause {
  isOutOfHeap = false;
  readonly #child: ChildProcess;

  constructor(child: ChildProcess) {
    this.#child = child;
    let tail = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.isOutOfHeap ||= OUT_OF_HEAP.test(tail + text);
      tail = (tail + text).slice(-OVERLAP);
    });
  }

  describe(): string {
    const { exitCode, signalCode } = this.#child;
    if (this.isOutOfHeap) return "it ran out of memory (its JavaScript heap was full)";
    return signalCode ? `it was killed by ${signalCode}` : `it exited with code ${exitCode}`;
  }
}
