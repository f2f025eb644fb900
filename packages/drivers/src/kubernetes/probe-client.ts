// Gives orders to a probe, which is in the agent's pod or in the control's.
import type { JsonObject } from "@trust-boundary/contract";
import { requestAgent, waitUntilReady } from "../gateway/client.ts";
import { clusterError } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";
import { LISTENER_PORT, PROBE_PORT } from "./names.ts";
import { ForwardedAddress, RETRY_MS } from "./port-forward.ts";
import type { Try } from "./proof.ts";

const READY_SECONDS = 30;
/** How long a try waits. A first packet that is lost is sent again after one second. */
const TRY_MS = 1200;
const ORDER_MS = 30_000;

export class ProbeClient {
  readonly #pod: string;
  readonly #address: ForwardedAddress;
  readonly #signal: AbortSignal;

  constructor(cluster: Cluster, pod: string, signal: AbortSignal, port = PROBE_PORT) {
    const target = { namespace: cluster.namespace, pod, port };
    this.#pod = pod;
    this.#address = new ForwardedAddress(cluster, port, () => target);
    this.#signal = signal;
  }

  async waitUntilListening(): Promise<void> {
    const isOver = (): boolean => this.#signal.aborted || this.#address.isForbidden;
    const problem = await waitUntilReady(this.#address, READY_SECONDS, isOver, RETRY_MS);
    this.#signal.throwIfAborted();
    this.#address.assertPermitted();
    if (problem) this.#fail(problem);
  }

  /** `host` is the listener's address, and `gateway` the URL of a gateway, which counts only if it knows `token`. */
  async try(order: { host?: string; tag?: string; gateway?: string; token?: string }): Promise<Try> {
    const answer = await this.#send("/try", { ...order, port: LISTENER_PORT, ms: TRY_MS });
    if ("problem" in answer) this.#fail(`${answer.problem}.`);
    const tried = /^\{.*\}$/s.test(answer.text) ? (JSON.parse(answer.text) as Try) : undefined;
    if (typeof tried?.tcp !== "boolean" || typeof tried.udp !== "boolean") this.#fail("its answer was not a probe's.");
    return tried;
  }

  /** Lets the agent start. */
  async release(): Promise<void> {
    const answer = await this.#send("/release", {});
    if ("problem" in answer) this.#fail(`${answer.problem}.`);
  }

  async #send(path: string, body: JsonObject): ReturnType<typeof requestAgent> {
    const answer = await requestAgent(this.#address, path, AbortSignal.timeout(ORDER_MS), body);
    this.#signal.throwIfAborted();
    return answer;
  }

  #fail(problem: string): never {
    throw clusterError(
      `the probe in pod ${this.#pod} did not answer, so isolation was not shown: ${problem} Check that \`kubectl port-forward\` works on this cluster and with its runtime class.`,
    );
  }
}
