import type { TurnOutcome, TurnRequest } from "@trust-boundary/contract";
import type { Driver, Listener, Worker } from "./worker.ts";

/** One run's use of a process. What becomes of the process in the runs after it is none of its concern. */
export class Seat implements Driver {
  alive = true;
  /** The process was lost while the run still waited in line. */
  neverBegan = false;
  readonly atLoad: Driver["atLoad"];
  readonly #worker: Worker;

  constructor(worker: Worker) {
    this.#worker = worker;
    this.atLoad = worker.atLoad;
  }

  async turn(request: TurnRequest, listener: Listener, seconds: number): Promise<TurnOutcome> {
    const ending = await this.#worker.turn(request, listener, seconds);
    if (ending.status !== "lost") return ending;
    this.alive = false;
    this.neverBegan = !ending.began;
    return ending.cause;
  }
}
