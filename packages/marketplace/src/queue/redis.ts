// The queue on Redis. A job is only a run's id: the record in the data folder says what to run, and decides who may.
// So nothing is lost with Redis, and nobody who can write to Redis can make a worker run anything else.
import { connect, waitAtMost } from "@trust-boundary/runner/redis";
import type { Worker } from "bullmq";
import type { Marketplace } from "../store/marketplace.ts";

const PREFIX = "trust-boundary-agents";

export interface RedisQueue {
  /** Adds every waiting run that Redis does not have. It gives up after a moment if Redis is down. */
  offerWaiting(): Promise<void>;
  /** Calls `take` for one run after another. */
  consume(take: (id: string) => Promise<void>): void;
  close(): Promise<void>;
}

export async function openRedisQueue({ folder, runs }: Marketplace, address: string): Promise<RedisQueue> {
  const { bullmq, redis } = await connect(address);
  // Only workers that share the data folder get its runs.
  const name = folder.create().id;
  const options = { connection: redis, prefix: PREFIX };
  const queue = new bullmq.Queue(name, options).on("error", () => {});
  let worker: Worker | undefined;
  return {
    async offerWaiting(): Promise<void> {
      const jobs = runs
        .waitingIn("redis")
        .map((jobId) => ({ name: "run", data: {}, opts: { jobId, removeOnComplete: true, removeOnFail: true } }));
      if (jobs.length > 0 && redis.status === "ready") await waitAtMost(queue.addBulk(jobs));
    },
    consume(take): void {
      worker = new bullmq.Worker(name, ({ id = "" }) => take(id), options).on("error", () => {});
    },
    async close(): Promise<void> {
      await waitAtMost(Promise.all([worker?.close(true), queue.close()]));
      redis.disconnect();
    },
  };
}
