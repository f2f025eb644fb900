// The runs, each a folder with its record and, once it has one, its run folder. Only the holder of a run's lock changes
// its record, so a record that says RUNNING while nobody holds the lock is that of a host which died.
import fs from "node:fs";
import { join } from "node:path";
import {
  InputError,
  inputError,
  type MarketplaceRun,
  type Problem,
  validateMarketplaceRun,
  writeError,
} from "@trust-boundary/contract";
import { acquireLock, type Lock, newRunId, RUN_ID } from "@trust-boundary/evidence";
import { type MarketplaceFolder, namesIn, readStored, VERSION, writeStored } from "./folder.ts";

export type NewRun = Omit<MarketplaceRun, "version" | "id" | "state" | "queued">;

/** A run whose lock this process holds. */
export interface Claim {
  readonly record: MarketplaceRun;
  /** It changes nothing once another process has taken this one for dead. */
  update(changes: Partial<MarketplaceRun>): void;
  release(): void;
}

export function isOver({ state }: MarketplaceRun): boolean {
  return state !== "QUEUED" && state !== "RUNNING";
}

export class RunStore {
  readonly #dir: string;
  /** The records that can no longer change, which a worker need not read again each time that it looks for work. */
  readonly #settled = new Map<string, MarketplaceRun>();

  constructor(folder: MarketplaceFolder) {
    this.#dir = join(folder.dir, "runs");
  }

  /** The run is claimed before any worker can see it. */
  create(run: NewRun): Claim {
    const queued = new Date().toISOString();
    const id = newRunId(queued);
    try {
      fs.mkdirSync(join(this.#dir, id), { recursive: true });
    } catch (error) {
      throw writeError(this.#dir, "--data", error);
    }
    const lock = acquireLock(join(this.#dir, id)) as Lock;
    const claim = this.#claimOf({ version: VERSION, id, state: "QUEUED", queued, ...run }, lock);
    claim.update({});
    return claim;
  }

  /** Returns undefined if another process holds the run, or there is no such run. */
  claim(id: string): Claim | undefined {
    if (!this.read(id)) return undefined;
    const lock = acquireLock(join(this.#dir, id));
    // Its last holder may have changed it since it was read.
    return typeof lock === "string" ? undefined : this.#claimOf(this.read(id) as MarketplaceRun, lock);
  }

  read(id: string): MarketplaceRun | undefined {
    const path = this.#recordOf(id);
    const stored = RUN_ID.test(id) ? readStored(path) : undefined;
    if (!stored) return undefined;
    const checked = validateMarketplaceRun(stored);
    if (checked.ok && checked.value.id === id) return checked.value;
    throw inputError(path, "is damaged. Restore it from a backup, or delete its folder.");
  }

  /** The newest comes first. A damaged record hides no other run. */
  list(problems: Problem[] = []): MarketplaceRun[] {
    return namesIn(this.#dir, RUN_ID)
      .sort()
      .reverse()
      .flatMap((id) => {
        try {
          const record = this.#settled.get(id) ?? this.read(id);
          if (record && isOver(record) && !record.leftovers) this.#settled.set(id, record);
          return record ?? [];
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          problems.push(...error.problems);
          return [];
        }
      });
  }

  /** The oldest comes first. */
  waitingIn(queue: MarketplaceRun["queue"]): string[] {
    return this.list()
      .flatMap((record) => (record.state === "QUEUED" && record.queue === queue ? record.id : []))
      .reverse();
  }

  evidenceOf(id: string): string {
    return join(this.#dir, id, "evidence");
  }

  #recordOf(id: string): string {
    return join(this.#dir, id, "run.json");
  }

  #claimOf(first: MarketplaceRun, lock: Lock): Claim {
    let record = first;
    return {
      get record() {
        return record;
      },
      update: (changes) => {
        const isMine = lock.isMine();
        record = isMine ? { ...record, ...changes } : (this.read(record.id) ?? record);
        if (isMine) writeStored(this.#recordOf(record.id), record, "rename");
      },
      release: lock.release,
    };
  }
}
