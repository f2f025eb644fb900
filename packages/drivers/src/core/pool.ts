import pLimit, { type LimitFunction } from "p-limit";

export interface PoolOptions<Agent> {
  size: number;
  /** Each agent is used for one run only. */
  isolate: boolean;
  /** If this is set, the pool starts no further agent until a run has waited so long. */
  growAfterMs?: number;
  /** Aborting it closes the pool. */
  signal?: AbortSignal;
  start(): Agent | Promise<Agent>;
  isAlive(agent: Agent): boolean;
  stop(agent: Agent): void;
}

/** Lends out agents, each for one run at a time. It starts them as they are needed and replaces those that die. */
export class Pool<Agent> {
  readonly #options: PoolOptions<Agent>;
  readonly #limit: LimitFunction;
  readonly #all: Set<Agent>;
  readonly #idle: Agent[];
  #growth?: NodeJS.Timeout;
  #isClosed = false;

  constructor(started: Agent[], options: PoolOptions<Agent>) {
    this.#options = options;
    this.#limit = pLimit(options.growAfterMs === undefined ? options.size : started.length);
    this.#all = new Set(started);
    this.#idle = [...started];
    process.once("exit", this.close);
    options.signal?.addEventListener("abort", this.close);
    if (options.signal?.aborted) this.close();
  }

  /** Whether an agent that is given back now goes straight on to another run. */
  get isReusedAtOnce(): boolean {
    return this.#limit.pendingCount > 0 && !this.#options.isolate;
  }

  use<T>(work: (agent: Agent) => Promise<T>): Promise<T> {
    const { size, isolate, growAfterMs } = this.#options;
    const limit = this.#limit;
    if (limit.concurrency < size && limit.activeCount >= limit.concurrency && !this.#isClosed)
      this.#growth ??= setTimeout(() => Object.assign(limit, { concurrency: size }), growAfterMs);
    return limit(async () => {
      const agent = await this.#take();
      return work(agent).finally(() => (isolate ? this.#stop(agent) : this.#idle.unshift(agent)));
    });
  }

  readonly close = (): void => {
    this.#isClosed = true;
    clearTimeout(this.#growth);
    process.off("exit", this.close);
    this.#options.signal?.removeEventListener("abort", this.close);
    for (const agent of this.#all) this.#stop(agent);
  };

  async #take(): Promise<Agent> {
    if (this.#isClosed) throw new Error("The run was stopped.");
    const idle = this.#idle.shift();
    if (idle && this.#options.isAlive(idle)) return idle;
    if (idle) this.#stop(idle);
    const agent = await this.#options.start();
    this.#all.add(agent);
    if (!this.#isClosed) return agent;
    // The pool was closed while this agent was starting.
    this.#stop(agent);
    throw new Error("The run was stopped.");
  }

  #stop(agent: Agent): void {
    if (this.#all.has(agent)) this.#options.stop(agent);
    this.#all.delete(agent);
  }
}
