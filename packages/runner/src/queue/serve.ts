// A worker serves the runs on one Redis in turn, oldest first, until it is told to stop.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { AdmissionCheck, type WorkerOptions } from "./admission.ts";
import { type Connection, connect, waitAtMost } from "./connection.ts";
import { startConsumer } from "./job-consumer.ts";
import { HEARTBEAT_MS, RunRegistry, type WorkerReport } from "./run-registry.ts";

class QueueWorker {
  /** The name has a random part, since containers may share a host name and a process id. */
  readonly name = `${hostname()}-${randomUUID().slice(0, 4)}`;
  readonly #connection: Connection;
  readonly #registry: RunRegistry;
  readonly #admission: AdmissionCheck;
  readonly #log: (line: string) => void;
  readonly #stop: AbortSignal;
  /** The worker's state in each run that it has looked at. Any other run is told that it is busy. */
  readonly #reports = new Map<string, WorkerReport>();
  #specs = new Map<string, string>();

  constructor(connection: Connection, admission: AdmissionCheck, say: (line: string) => void, stop: AbortSignal) {
    this.#connection = connection;
    this.#registry = new RunRegistry(connection.redis);
    this.#admission = admission;
    this.#log = say;
    this.#stop = stop;
  }

  async heartbeat(): Promise<void> {
    this.#specs = await this.#registry.liveSpecs();
    for (const run of this.#reports.keys()) if (!this.#specs.has(run)) this.#reports.delete(run);
    const isBusy = [...this.#reports.values()].some(({ state }) => state !== "refusing");
    for (const run of this.#specs.keys()) {
      const report = this.#reports.get(run) ?? (isBusy && !this.#stop.aborted ? { state: "busy" as const } : undefined);
      if (report) await this.#registry.report(run, this.name, report);
    }
  }

  async work(): Promise<void> {
    while (!this.#stop.aborted) {
      const next = [...this.#specs].find(([run]) => !this.#reports.has(run));
      await (next ? this.#serve(...next) : sleep(HEARTBEAT_MS / 10));
    }
  }

  async #serve(run: string, spec: string): Promise<void> {
    const say = (line: string): void => this.#log(`Run ${run.slice(0, 8)}: ${line}`);
    this.#reports.set(run, { state: "loading" });
    const admitted = await this.#admission.admit(spec);
    if ("reason" in admitted) {
      this.#reports.set(run, { state: "refusing", reason: admitted.reason });
      return say(`this worker takes no case: ${[admitted.reason, admitted.detail ?? []].flat().join("\n")}`);
    }
    const consumer = startConsumer(this.#connection, run, admitted);
    this.#reports.set(run, { state: "serving" });
    say("serving.");
    const isWanted = (): boolean => this.#specs.has(run);
    while (isWanted() && !this.#stop.aborted) await sleep(HEARTBEAT_MS / 10);
    let draining = isWanted();
    const drained = (): boolean => (draining = false);
    if (draining) consumer.drain().then(drained, drained);
    while (draining && isWanted() && this.#connection.redis.status === "ready") await sleep(HEARTBEAT_MS / 10);
    const finished = await consumer.end();
    // BullMQ may have written a key since the host cleared up.
    if (!isWanted()) await waitAtMost(this.#registry.remove(run));
    say(`played ${finished} ${finished === 1 ? "case" : "cases"}.`);
  }
}

export async function serveRuns(options: WorkerOptions, say: (line: string) => void, stop: AbortSignal): Promise<void> {
  const admission = new AdmissionCheck(options);
  const agent = await admission.check();
  const connection = await connect(options.queue);
  const worker = new QueueWorker(connection, admission, say, stop);
  let trouble: string | undefined;
  let over = false;
  const note = (now: string | undefined): void => {
    if (now !== trouble && !over) say(`Redis at ${connection.name} ${now ?? "is back"}.`);
    trouble = now;
  };
  connection.redis.on("reconnecting", () => note("does not answer. Waiting for it"));
  const heartbeat = async (): Promise<void> => {
    for (; !over; await sleep(HEARTBEAT_MS)) {
      const failure = await worker.heartbeat().catch(({ message }: Error) => `failed: ${message}`);
      note(failure ?? undefined);
    }
  };
  say(`Worker ${worker.name} is waiting for runs of ${agent} at ${connection.name}.`);
  void heartbeat();
  try {
    await worker.work();
  } finally {
    over = true;
    connection.redis.disconnect();
  }
}
