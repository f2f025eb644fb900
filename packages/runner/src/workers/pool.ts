import type { GraphInfo } from "@trust-boundary/contract";
import { Worker, type WorkerOptions } from "./worker.ts";

export interface PoolOptions extends WorkerOptions {
  size: number;
  /** Uses each process for one run only. */
  isolate: boolean;
  /** Starts all but the first process only once work has had to wait: a few quick cases cost less than an import. */
  lazy: boolean;
}

const PATIENCE_MS = 400;

interface Slot {
  worker: Worker;
  loaded: ReturnType<Worker["load"]>;
}

/** Lends out agent processes, one run at a time each, and replaces those that die. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #all = new Set<Worker>();
  /** An empty place is filled when it is next needed. */
  readonly #idle: (Slot | undefined)[];
  readonly #waiting: ((slot: Slot | undefined) => void)[] = [];
  #unopened: number;
  #patience: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#idle = Array.from({ length: options.lazy ? 1 : options.size }, () => this.#start());
    this.#unopened = options.size - this.#idle.length;
    process.once("exit", this.close);
  }

  get size(): number {
    return this.#options.size;
  }

  /** The graph as the first process found it, or why it would not load. */
  async inspect(): Promise<GraphInfo | string> {
    const loaded = await (this.#idle[0] as Slot).loaded;
    return "status" in loaded ? loaded.message : loaded;
  }

  /** A process that failed to load is lent out too: its first turn reports why. */
  async use<T>(work: (worker: Worker) => Promise<T>): Promise<T> {
    const taken =
      this.#idle.length > 0 ? this.#idle.shift() : await new Promise<Slot | undefined>((give) => this.#wait(give));
    if (this.#closed) throw new Error("The run was stopped.");
    const slot = taken?.worker.alive ? taken : this.#start();
    try {
      await slot.loaded;
      return await work(slot.worker);
    } finally {
      if (this.#options.isolate) slot.worker.stop();
      if (!slot.worker.alive) this.#all.delete(slot.worker);
      this.#giveBack(slot);
    }
  }

  readonly close = (): void => {
    this.#closed = true;
    clearTimeout(this.#patience);
    process.off("exit", this.close);
    for (const worker of this.#all) worker.stop();
    for (const give of this.#waiting.splice(0)) give(undefined);
  };

  #wait(give: (slot: Slot | undefined) => void): void {
    this.#waiting.push(give);
    if (this.#unopened === 0) return;
    this.#patience ??= setTimeout(() => {
      for (; this.#unopened > 0; this.#unopened--) this.#giveBack(undefined);
    }, PATIENCE_MS);
  }

  #giveBack(slot: Slot | undefined): void {
    const next = this.#waiting.shift();
    if (next) next(slot);
    else if (slot) this.#idle.unshift(slot);
    else this.#idle.push(slot);
  }

  #start(): Slot {
    const worker = new Worker(this.#options);
    this.#all.add(worker);
    return { worker, loaded: worker.load() };
  }
}
