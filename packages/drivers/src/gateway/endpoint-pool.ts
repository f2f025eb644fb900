import pLimit, { type LimitFunction } from "p-limit";
import type { AgentEndpoint } from "./endpoint.ts";

export interface StationsOptions {
  size: number;
  /** Uses each for one case only. */
  isolate: boolean;
  open(): Promise<AgentEndpoint>;
  /** Told of one that will take no more cases, just before it is closed. */
  retiring(station: AgentEndpoint): void;
}

/** Lends out stations, opening them as they are needed and replacing those whose agent has ended. */
export class EndpointPool {
  readonly #options: StationsOptions;
  readonly #open = new Set<AgentEndpoint>();
  readonly #idle: AgentEndpoint[];
  readonly #limit: LimitFunction;
  #closed = false;

  constructor(first: AgentEndpoint, options: StationsOptions) {
    this.#options = options;
    this.#limit = pLimit(options.size);
    this.#idle = [first];
    this.#open.add(first);
  }

  /** Whether a station that is given back now goes straight on to another case. */
  get isReusedAtOnce(): boolean {
    return this.#limit.pendingCount > 0 && !this.#options.isolate;
  }

  use<T>(work: (station: AgentEndpoint) => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      const station = await this.#take();
      const result = await work(station);
      if (this.#options.isolate) this.#retire(station);
      else this.#idle.push(station);
      return result;
    });
  }

  close(): void {
    this.#closed = true;
    for (const station of this.#open) this.#retire(station);
  }

  async #take(): Promise<AgentEndpoint> {
    const idle = this.#idle.pop();
    if (idle?.ended !== undefined) this.#retire(idle);
    const reusable = idle?.ended === undefined ? idle : undefined;
    const station = this.#closed ? undefined : (reusable ?? (await this.#options.open()));
    if (station) this.#open.add(station);
    if (station && !this.#closed) return station;
    // The run may have ended while this one was being opened.
    this.close();
    throw new Error("The run was stopped.");
  }

  #retire(station: AgentEndpoint): void {
    if (!this.#open.delete(station)) return;
    this.#options.retiring(station);
    station.close();
  }
}
