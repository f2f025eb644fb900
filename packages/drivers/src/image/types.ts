// What a runner does: it isolates an image, and says how to reach it. Cases, verdicts and deadlines are not its concern.
import type { Duplex } from "node:stream";
import type { WorkloadRecorder } from "../core/workload.ts";
import type { Address } from "../gateway/client.ts";

/** A started container or pod. Its isolation has been shown, and the agent in it may not be listening yet. */
export interface RunningImage {
  /** The agent's port, as the host reaches it. */
  address: Address;
  /** The gateway's address, as the agent reaches it. */
  gatewayUrl: string;
  workload: WorkloadRecorder;
  /** How it ended, once it has, as in "it exited with code 1". */
  readonly ended?: string;
  /** Asked after each case, where others can change the isolation. It says why the proof no longer holds, and never rejects. */
  findFault?(): Promise<string | undefined>;
  /** The last lines that the agent wrote. It never rejects. */
  logTail(): Promise<string>;
  /** Settles once the container or pod is gone. It may be called more than once. */
  stop(): Promise<void>;
}

interface Runner<Link> {
  /**
   * Proves the isolation, and only then starts the agent. A bad image, a failed proof and a runner that cannot be used
   * are each an `InputError`. Whatever the error, nothing is left behind. `signal` is aborted at the run's deadline.
   */
  start(link: Link, signal: AbortSignal): Promise<RunningImage>;
  /** Frees what the runner holds, once every image that it started has been stopped. */
  close(): Promise<void>;
}

/** A runner that carries each of the agent's connections to a gateway in this process. */
export interface LocalRunner extends Runner<{ token: string; accept(connection: Duplex): void }> {
  service?: undefined;
}

/** A runner whose agents call `trust-boundary gateway`, which runs beside them. */
export interface ServiceRunner extends Runner<{ token: string }> {
  /** The gateway's admin routes, as the host reaches them. */
  service: { address: Address; token: string };
  start(link: { token: string }, signal: AbortSignal): Promise<RunningImage & { ip: string }>;
}

export type ImageRunner = LocalRunner | ServiceRunner;
