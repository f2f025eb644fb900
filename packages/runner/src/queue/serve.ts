// A worker's life: it serves the runs on one Redis in turn, oldest first, until it is told to stop.

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { AdmissionCheck, type WorkerOptions } from "./admission.ts";
import { briefly, type Connection, connect } from "./connection.ts";
import { startShift } from "./job-consumer.ts";
import { BEAT_MS, type Report, RunRegistry } from "./run-registry.ts";

class Server {
  /** Containers may share a host name and a process id. */
  readonly name = `${hostname()}-${randomUUID().slice(0, 4)}`;
  readonly #connection: Connection;
  readonly #board: RunRegistry;
  readonly #gate: AdmissionCheck;
  readonly #say: (line: string) => void;
  readonly #stop: AbortSignal;
  /** The runs that it has looked at. The others hear that it is busy. */
  readonly #reports = new Map<string, Report>();
  #offers = new Map<string, string>();

  constructor(connection: Connection, gate: AdmissionCheck, say: (line: string) => void, stop: AbortSignal) {
    this.#connection = connection;
    this.#board = new RunRegistry(connection.redis);
    this.#gate = gate;
    this.#say = say;
    this.#stop = stop;
  }

  async beat(): Promise<void> {
    this.#offers = await this.#board.offers();
    for (const run of this.#reports.keys()) if (!this.#offers.has(run)) this.#reports.delete(run);
    const isBusy = [...this.#reports.values()].some(({ state }) => state !== "refusing");
    for (const run of this.#offers.keys()) {
      const report = this.#reports.get(run) ?? (isBusy && !this.#stop.aborted ? { state: "busy" as const } : undefined);
      if (report) await this.#board.report(run, this.name, report);
    }
  }

  async work(): Promise<void> {
    while (!this.#stop.aborted) {
      const next = [...this.#offers].find(([run]) => !this.#reports.has(run));
      await (next ? this.#serve(...next) : sleep(BEAT_MS / 10));
    }
  }

  async #serve(run: string, offer: string): Promise<void> {
    const say = (line: string): void => this.#say(`Run ${run.slice(0, 8)}: ${line}`);
    this.#reports.set(run, { state: "loading" });
    const admitted = await this.#gate.admit(offer);
    if ("reason" in admitted) {
      this.#reports.set(run, { state: "refusing", reason: admitted.reason });
      return say(`this worker takes no case: ${[admitted.reason, admitted.detail ?? []].flat().join("\n")}`);
    }
    const shift = startShift(this.#connection, run, admitted);
    this.#reports.set(run, { state: "serving" });
    say("serving.");
    const isWanted = (): boolean => this.#offers.has(run);
    while (isWanted() && !this.#stop.aborted) await sleep(BEAT_MS / 10);
    let draining = isWanted();
    const drained = (): boolean => (draining = false);
    if (draining) shift.drain().then(drained, drained);
    while (draining && isWanted() && this.#connection.redis.status === "ready") await sleep(BEAT_MS / 10);
    const played = await shift.end();
    // BullMQ may have written a key since the host cleared up.
    if (!isWanted()) await briefly(this.#board.remove(run));
    say(`played ${played} ${played === 1 ? "case" : "cases"}.`);
  }
}

export async function serveRuns(options: WorkerOptions, say: (line: string) => void, stop: AbortSignal): Promise<void> {
  const gate = new AdmissionCheck(options);
  const agent = await gate.check();
  const connection = await connect(options.queue);
  const server = new Server(connection, gate, say, stop);
  let trouble: string | undefined;
  let over = false;
  const note = (now: string | undefined): void => {
    if (now !== trouble && !over) say(`Redis at ${connection.name} ${now ?? "is back"}.`);
    trouble = now;
  };
  connection.redis.on("reconnecting", () => note("does not answer. Waiting for it"));
  const beat = async (): Promise<void> => {
    for (; !over; await sleep(BEAT_MS)) {
      const failure = await server.beat().catch(({ message }: Error) => `failed: ${message}`);
      note(failure ?? undefined);
    }
  };
  say(`Worker ${server.name} is waiting for runs of ${agent} at ${connection.name}.`);
  void beat();
  try {
    await server.work();
  } finally {
    over = true;
    connection.redis.disconnect();
  }
}
