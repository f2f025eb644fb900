import { queueError } from "./connection.ts";
import type { WorkerReport } from "./run-registry.ts";

const WAIT_VARIABLE = "TRUST_BOUNDARY_QUEUE_WAIT";
const WAIT_SECONDS = 300;
const WARN_AFTER_SECONDS = 3;

function maxWaitSeconds(): number {
  const given = process.env[WAIT_VARIABLE]?.trim();
  if (!given) return WAIT_SECONDS;
  if (Number(given) > 0) return Number(given);
  throw queueError(`${WAIT_VARIABLE} is not a number of seconds above 0. Set it to one, or unset it.`);
}

/** What a host knows of its workers, and how long it has been without one. */
export class WorkerMonitor {
  readonly #seconds = maxWaitSeconds();
  readonly #warn: (message: string) => void;
  readonly #warned = new Set<string>();
  /** This is counted in heartbeats and not by the clock, so that a host that was stalled does not blame its workers. */
  #silentSeconds = 0;
  #refused = false;
  served = false;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  onReport(worker: string, { state, reason }: WorkerReport): void {
    this.served ||= state === "serving";
    this.#refused ||= state === "refusing";
    if (state === "refusing") this.#warnOnce(`worker ${worker} takes no case: ${reason}`);
    else this.#silentSeconds = 0;
    if (state === "busy" && !this.served)
      this.#warnOnce("a worker is busy with an earlier run, and will come to this one.");
  }

  /** Adds to the time with no worker, and says why to give up once it is too long. `unreachable` is a silent Redis. */
  advance(seconds: number, unreachable: string | undefined): string | undefined {
    this.#silentSeconds += seconds;
    const reason =
      unreachable === undefined ? "no worker is serving this run" : `Redis at ${unreachable} does not answer`;
    const fix =
      unreachable === undefined ? " Start `trust-boundary worker` with the same --queue, in the same project." : "";
    if (this.#silentSeconds < this.#seconds) {
      if (this.#silentSeconds >= WARN_AFTER_SECONDS)
        this.#warnOnce(`${reason}. Waiting up to ${this.#seconds} seconds.${fix}`);
      return undefined;
    }
    const remedy = this.#refused && unreachable === undefined ? " Mend what the workers gave as their reason." : fix;
    return `${reason}, after ${this.#seconds} seconds.${remedy} ${WAIT_VARIABLE} sets the wait.`;
  }

  #warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.#warn(message);
    this.#warned.add(message);
  }
}
