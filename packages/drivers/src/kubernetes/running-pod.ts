import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import type { WorkloadRecorder } from "../core/workload.ts";
import type { RunningImage } from "../image/types.ts";
import type { Cluster } from "./cluster.ts";
import { deleteAndWait } from "./leftovers.ts";
import { AGENT_CONTAINER, START_LABEL } from "./names.ts";
import { endOf } from "./pod-status.ts";
import { ForwardedAddress } from "./port-forward.ts";

const POLL_MS = 500;
const LOG_LINES = 20;
/** The agent chooses how long a line is. */
const LOG_BYTES = 256 * 1024;

interface Started {
  pod: V1Pod;
  ip: string;
  port: number;
  gatewayUrl: string;
  workload: WorkloadRecorder;
}

/** The agent's pod, from when its container has started. */
export class RunningPod implements RunningImage {
  readonly address: ForwardedAddress;
  readonly gatewayUrl: string;
  readonly workload: WorkloadRecorder;
  readonly ip: string;
  ended: string | undefined;
  readonly #cluster: Cluster;
  readonly #name: string;
  readonly #selector: string;
  #lastLog = "";
  #stopping: Promise<void> | undefined;

  constructor(cluster: Cluster, { pod, ip, port, gatewayUrl, workload }: Started) {
    const { name = "", labels = {} } = pod.metadata ?? {};
    this.address = new ForwardedAddress(cluster, port, () => ({ namespace: cluster.namespace, pod: name, port }));
    this.gatewayUrl = gatewayUrl;
    this.workload = workload;
    this.ip = ip;
    this.ended = endOf(pod, AGENT_CONTAINER);
    this.#cluster = cluster;
    this.#name = name;
    this.#selector = `${START_LABEL}=${labels[START_LABEL]}`;
    void this.#follow();
  }

  async logTail(): Promise<string> {
    const { core, namespace } = this.#cluster;
    const log = await core
      .readNamespacedPodLog({
        namespace,
        name: this.#name,
        container: AGENT_CONTAINER,
        tailLines: LOG_LINES,
        limitBytes: LOG_BYTES,
      })
      .catch(() => undefined);
    if (log) this.#lastLog = String(log).trimEnd();
    return this.#lastLog;
  }

  stop(): Promise<void> {
    this.ended ??= "it was stopped";
    this.address.close();
    this.#stopping ??= deleteAndWait(this.#cluster, this.#selector).finally(() => {
      this.#stopping = undefined;
    });
    return this.#stopping;
  }

  /** It polls, because the runner's role may not watch. */
  async #follow(): Promise<void> {
    while (this.ended === undefined) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (this.ended !== undefined) return;
      // While the API is down the agent cannot be reached either, so its case breaks without this.
      const ended = await this.#cluster.readPod(this.#name).then(
        (pod) => endOf(pod, AGENT_CONTAINER),
        () => undefined,
      );
      this.ended ??= ended;
    }
  }
}
