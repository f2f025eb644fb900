// Where hosts and workers find each other. Each run has a BullMQ queue and keys of its own, under a random id.
import type { Redis } from "ioredis";
import { objectIn, type RunSpec } from "./run-spec.ts";

export const PREFIX = "trust-boundary";
export const HEARTBEAT_MS = 500;
/** How long a run stays in Redis after its host's last heartbeat. */
const LEASE_MS = 30_000;
const RUNS = `${PREFIX}:runs`;
const ID = /^[\da-f-]{36}$/;

/** What a worker last said to a run's host. */
export interface WorkerReport {
  state: "busy" | "loading" | "serving" | "refusing";
  reason?: string;
}

const STATES: unknown[] = ["busy", "loading", "serving", "refusing"] satisfies WorkerReport["state"][];

function keyOf(run: string, part: string): string {
  return `${PREFIX}:${run}:${part}`;
}

export class RunRegistry {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async publish(run: string, spec: RunSpec): Promise<void> {
    await this.#redis.set(keyOf(run, "offer"), JSON.stringify(spec), "PX", LEASE_MS);
    await this.#redis.rpush(RUNS, run);
  }

  /** False if Redis no longer has the run. */
  async renew(run: string): Promise<boolean> {
    return (await this.#redis.pexpire(keyOf(run, "offer"), LEASE_MS)) === 1;
  }

  /** The specs of the runs whose hosts are alive, oldest first. It also removes the keys of dead hosts' runs. */
  async liveSpecs(): Promise<Map<string, string>> {
    const liveSpecs = new Map<string, string>();
    for (const run of await this.#redis.lrange(RUNS, 0, -1)) {
      // The id goes into a pattern of keys to delete.
      if (!ID.test(run)) continue;
      const text = await this.#redis.get(keyOf(run, "offer"));
      if (text === null) await this.remove(run);
      else liveSpecs.set(run, text);
    }
    return liveSpecs;
  }

  /** The run leaves the list last, so that another process can finish a removal that was interrupted. */
  async remove(run: string): Promise<void> {
    await this.#redis.del(keyOf(run, "offer"));
    for await (const keys of this.#redis.scanStream({ match: keyOf(run, "*"), count: 5000 }))
      if (keys.length > 0) await this.#redis.unlink(keys);
    await this.#redis.lrem(RUNS, 0, run);
  }

  /** A report that comes after the run's end would be a key that nobody removes, so Redis drops it. */
  async report(run: string, worker: string, report: WorkerReport): Promise<void> {
    const script =
      'if redis.call("exists", KEYS[1]) == 1 then redis.call("hset", KEYS[2], ARGV[1], ARGV[2]) end return 0';
    await this.#redis.eval(script, 2, keyOf(run, "offer"), keyOf(run, "reports"), worker, JSON.stringify(report));
  }

  /** The reports since the last call, so that no two clocks have to agree. */
  async takeReports(run: string): Promise<[worker: string, report: WorkerReport][]> {
    const key = keyOf(run, "reports");
    const replies = await this.#redis.multi().hgetall(key).del(key).exec();
    return Object.entries(replies?.[0]?.[1] ?? {}).flatMap(([worker, text]): [string, WorkerReport][] => {
      const { state, reason } = objectIn(String(text));
      return STATES.includes(state)
        ? [[worker, { state: state as WorkerReport["state"], reason: String(reason) }]]
        : [];
    });
  }
}
