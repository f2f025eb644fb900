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
/** The network is looked at in one poll of so many, and after each case. */
const NETWORK_EVERY = 4;
const LOG_LINES = 20;
/** The agent chooses how long a line is. */
const LOG_BYTES = 256 * 1024;

interface Started {
  pod: V1Pod;
  ip: string;
  port: number;
  gatewayUrl: string;
  workload: WorkloadRecorder;
  /** Says what has changed that the proof of isolation rested on. */
  findChange(): Promise<string | undefined>;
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
  readonly #labels: Record<string, string>;
  readonly #findChange: Started["findChange"];
  #fault: string | undefined;
  #lastLog = "";
  #stopping: Promise<void> | undefined;

  constructor(cluster: Cluster, { pod, ip, port, gatewayUrl, workload, findChange }: Started) {
    const { name = "", labels = {} } = pod.metadata ?? {};
    this.address = new ForwardedAddress(cluster, port, () => ({ namespace: cluster.namespace, pod: name, port }));
    this.gatewayUrl = gatewayUrl;
    this.workload = workload;
    this.ip = ip;
    this.ended = endOf(pod, AGENT_CONTAINER);
    this.#cluster = cluster;
    this.#name = name;
    this.#selector = `${START_LABEL}=${labels[START_LABEL]}`;
    this.#labels = labels;
    this.#findChange = findChange;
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

  /** The pod is stopped at once if its isolation is in doubt. */
  async findFault(): Promise<string | undefined> {
    // A pod that has ended passes no case as it is.
    if (this.ended !== undefined) return this.#fault;
    const [change, pod] = await Promise.all([
      this.#findChange(),
      this.#cluster.readPod(this.#name).catch(() => undefined),
    ]);
    // Policies select a pod by its labels.
    const isRelabelled = Object.entries(this.#labels).some(
      ([key, value]) => pod && pod.metadata?.labels?.[key] !== value,
    );
    this.#fault ??= change ?? (isRelabelled ? "the pod's labels changed after the isolation was proved." : undefined);
    if (this.#fault === undefined) return undefined;
    this.ended ??= `it was stopped (${this.#fault})`;
    void this.stop().catch(() => {});
    return this.#fault;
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
    for (let polls = 1; this.ended === undefined; polls++) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (this.ended !== undefined) return;
      // While the API is down the agent cannot be reached either, so its case breaks without this.
      const ended = await this.#cluster.readPod(this.#name).then(
        (pod) => endOf(pod, AGENT_CONTAINER),
        () => undefined,
      );
      this.ended ??= ended;
      if (polls % NETWORK_EVERY === 0) await this.findFault();
    }
  }
}
