import { queueError } from "./connection.ts";
import type { Report } from "./run-registry.ts";

const WAIT = "TRUST_BOUNDARY_QUEUE_WAIT";
const WAIT_SECONDS = 300;
const QUIET_SECONDS = 3;

function patience(): number {
  const given = process.env[WAIT]?.trim();
  if (!given) return WAIT_SECONDS;
  if (Number(given) > 0) return Number(given);
  throw queueError(`${WAIT} is not a number of seconds above 0. Set it to one, or unset it.`);
}

/** What a host knows of its workers, and how long it has been without one. */
export class WorkerMonitor {
  readonly #seconds = patience();
  readonly #say: (message: string) => void;
  readonly #said = new Set<string>();
  /** Counted in beats and not by the clock, so that a host that was held up does not blame its workers. */
  #silentSeconds = 0;
  #refused = false;
  served = false;

  constructor(say: (message: string) => void) {
    this.#say = say;
  }

  hear(worker: string, { state, reason }: Report): void {
    this.served ||= state === "serving";
    this.#refused ||= state === "refusing";
    if (state === "refusing") this.#once(`worker ${worker} takes no case: ${reason}`);
    else this.#silentSeconds = 0;
    if (state === "busy" && !this.served)
      this.#once("a worker is busy with an earlier run, and will come to this one.");
  }

  /** Lets time pass, and says what is wrong once the wait is over. `away` names a Redis that does not answer. */
  pass(seconds: number, away: string | undefined): string | undefined {
    this.#silentSeconds += seconds;
    const lack = away === undefined ? "no worker is serving this run" : `Redis at ${away} does not answer`;
    const fix = away === undefined ? " Start `trust-boundary worker` with the same --queue, in the same project." : "";
    if (this.#silentSeconds < this.#seconds) {
      if (this.#silentSeconds >= QUIET_SECONDS) this.#once(`${lack}. Waiting up to ${this.#seconds} seconds.${fix}`);
      return undefined;
    }
    const remedy = this.#refused && away === undefined ? " Mend what the workers gave as their reason." : fix;
    return `${lack}, after ${this.#seconds} seconds.${remedy} ${WAIT} sets the wait.`;
  }

  #once(message: string): void {
    if (!this.#said.has(message)) this.#say(message);
    this.#said.add(message);
  }
}
