import type { GraphInfo } from "@trust-boundary/contract";
import type { Driver } from "@trust-boundary/session";
import pLimit, { type LimitFunction } from "p-limit";
import { Worker, type WorkerOptions } from "./worker.ts";

export interface PoolOptions extends WorkerOptions {
  size: number;
  /** Uses each process for one run only. */
  isolate: boolean;
  /** Starts the other processes only once a run has had to wait, since a few quick cases cost less than an import. */
  lazy: boolean;
}

/** How long a run waits for the first process of a lazy pool before the others are started. */
const GROW_AFTER_MS = 400;

interface Started {
  worker: Worker;
  loaded: ReturnType<Worker["load"]>;
}

/** Lends out agent processes, each for one run at a time, and replaces those that die. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #limit: LimitFunction;
  readonly #all = new Set<Worker>();
  readonly #idle: Started[];
  #growth: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#idle = Array.from({ length: options.lazy ? 1 : options.size }, () => this.#start());
    this.#limit = pLimit(this.#idle.length);
    process.once("exit", this.close);
  }

  /** The graph as the first process found it, or why it would not load. */
  async inspect(): Promise<GraphInfo | string> {
    const loaded = await (this.#idle[0] as Started).loaded;
    return "status" in loaded ? loaded.message : loaded;
  }

  /** A process that failed to load is lent out too: its first turn reports why. */
  use<T>(work: (driver: Driver) => Promise<T>): Promise<T> {
    const limit = this.#limit;
    if (limit.activeCount >= limit.concurrency && !this.#closed)
      this.#growth ??= setTimeout(() => Object.assign(limit, { concurrency: this.#options.size }), GROW_AFTER_MS);
    return limit(async () => {
      const started = this.#take();
      try {
        await started.loaded;
        return await work(started.worker);
      } finally {
        if (this.#options.isolate) started.worker.stop();
        this.#idle.unshift(started);
      }
    });
  }

  readonly close = (): void => {
    this.#closed = true;
    clearTimeout(this.#growth);
    process.off("exit", this.close);
    for (const worker of this.#all) worker.stop();
  };

  #take(): Started {
    if (this.#closed) throw new Error("The run was stopped.");
    const idle = this.#idle.shift();
    if (idle?.worker.alive) return idle;
    if (idle) this.#all.delete(idle.worker);
    return this.#start();
  }

  #start(): Started {
    const worker = new Worker(this.#options);
    this.#all.add(worker);
    return { worker, loaded: worker.load() };
  }
}
