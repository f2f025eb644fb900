import type { GraphInfo } from "@trust-boundary/contract";
import { Seat } from "./seat.ts";
import { type Driver, Worker, type WorkerOptions } from "./worker.ts";

export interface PoolOptions extends WorkerOptions {
  size: number;
  /** Uses each process for one run only. */
  isolate: boolean;
  /** Starts all but the first process only once work has had to wait: a few quick cases cost less than an import. */
  lazy: boolean;
}

const PATIENCE_MS = 400;
/** How much work may wait in line at one process, so that it never has to wait for the host. */
const LINE_MS = 100;
const LONGEST_LINE = 32;

interface Slot {
  worker: Worker;
  loaded: ReturnType<Worker["load"]>;
  /** The runs that hold it. */
  runs: number;
}

interface Waiter {
  canWaitInLine: boolean;
  give(slot: Slot | undefined): void;
}

function roomAt({ pace }: Worker): number {
  return Math.max(1, Math.min(LONGEST_LINE, Math.floor(LINE_MS / pace)));
}

/** Lends out agent processes, which play one run at a time each, and replaces those that die. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #all = new Set<Worker>();
  /** An empty place is filled when it is next needed. */
  readonly #idle: (Slot | undefined)[];
  /** The busy processes behind whose runs others may line up. */
  readonly #open = new Set<Slot>();
  readonly #waiting: Waiter[] = [];
  #unopened: number;
  #patience: NodeJS.Timeout | undefined;
  #closed = false;
  #sendsAhead = true;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#idle = Array.from({ length: options.lazy ? 1 : options.size }, () => this.#start());
    this.#unopened = options.size - this.#idle.length;
    process.once("exit", this.close);
  }

  /** How many runs it could take at once. */
  get room(): number {
    let room = this.#options.size;
    for (const { worker } of this.#open) room += roomAt(worker) - 1;
    return room;
  }

  stopSendingAhead(): void {
    this.#sendsAhead = false;
    this.#open.clear();
  }

  /** The graph as the first process found it, or why it would not load. */
  async inspect(): Promise<GraphInfo | string> {
    const loaded = await (this.#idle[0] as Slot).loaded;
    return "status" in loaded ? loaded.message : loaded;
  }

  /**
   * A process that failed to load is lent out too: its first turn reports why. Work that `canWaitInLine` may be sent
   * to a busy process, and is done again from its start if that is lost before beginning it.
   */
  async use<T>(work: (driver: Driver) => Promise<T>, canWaitInLine: boolean): Promise<T> {
    for (;;) {
      const slot = await new Promise<Slot | undefined>((give) => this.#wait({ canWaitInLine, give }));
      if (!slot) throw new Error("The run was stopped.");
      try {
        await slot.loaded;
        const seat = new Seat(slot.worker);
        const result = await work(seat);
        if (!seat.neverBegan) return result;
      } finally {
        this.#giveBack(slot);
      }
    }
  }

  readonly close = (): void => {
    this.#closed = true;
    clearTimeout(this.#patience);
    process.off("exit", this.close);
    for (const worker of this.#all) worker.stop();
    this.#lend();
  };

  #wait(waiter: Waiter): void {
    this.#waiting.push(waiter);
    this.#lend();
    if (this.#unopened === 0 || this.#waiting.length === 0) return;
    this.#patience ??= setTimeout(() => {
      for (; this.#unopened > 0; this.#unopened--) this.#idle.push(undefined);
      this.#lend();
    }, PATIENCE_MS);
  }

  /** First come, first served. */
  #lend(): void {
    if (this.#closed) for (const { give } of this.#waiting.splice(0)) give(undefined);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const slot = this.#idle.length > 0 ? this.#takeIdle() : next.canWaitInLine && this.#shortestLine();
      if (!slot) return;
      slot.runs++;
      if (next.canWaitInLine && this.#sendsAhead) this.#open.add(slot);
      this.#waiting.shift();
      next.give(slot);
    }
  }

  #takeIdle(): Slot {
    const slot = this.#idle.shift();
    if (slot?.worker.alive) return slot;
    if (slot) this.#all.delete(slot.worker);
    return this.#start();
  }

  #shortestLine(): Slot | undefined {
    let best: Slot | undefined;
    for (const slot of this.#open)
      if (slot.worker.alive && slot.runs < Math.min(roomAt(slot.worker), best?.runs ?? Infinity)) best = slot;
    return best;
  }

  #giveBack(slot: Slot): void {
    if (this.#options.isolate) slot.worker.stop();
    if (--slot.runs === 0) {
      this.#open.delete(slot);
      this.#idle.unshift(slot);
    }
    this.#lend();
  }

  #start(): Slot {
    const worker = new Worker(this.#options);
    this.#all.add(worker);
    return { worker, loaded: worker.load(), runs: 0 };
  }
}
