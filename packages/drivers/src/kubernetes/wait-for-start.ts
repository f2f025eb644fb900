import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import { clusterError } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";
import { AGENT_CONTAINER } from "./names.ts";
import { containerOf, endOf, imageFaultOf, whyUnschedulable } from "./pod-status.ts";

const POLL_MS = 300;
/** The pod that this one replaces may still count against its node. */
const UNSCHEDULABLE_MS = 10_000;
/** This includes the pull of the image. */
const START_MINUTES = 10;

const FIXES = {
  agent: {
    pulled:
      "Check that it was pushed with that digest, and that the nodes may pull it: the chart takes imagePullSecrets.",
    started: "It has to be for the node's platform, and have a command that user 65532 can run on a read-only root.",
  },
  helper: {
    pulled: "Name one that the nodes can pull with --helper-image, or give the chart imagePullSecrets.",
    started: "Name a trusted image that has `node` on its PATH with --helper-image.",
  },
};

/**
 * Waits until the container runs. The agent's may also have run and ended, which is for the caller to report with its log.
 */
export async function waitForStart(
  cluster: Pick<Cluster, "namespace" | "readPod">,
  name: string,
  container: string,
  signal: AbortSignal,
): Promise<V1Pod> {
  const began = Date.now();
  const whose = container === AGENT_CONTAINER ? "agent" : "helper";
  const look = `Look at \`kubectl -n ${cluster.namespace} get events --field-selector involvedObject.name=${name}\`.`;
  for (;;) {
    signal.throwIfAborted();
    const pod = await cluster.readPod(name);
    const { state, image, containerID } = containerOf(pod, container) ?? {};
    const [fault, ended, unschedulable] = [imageFaultOf(pod, container), endOf(pod, container), whyUnschedulable(pod)];
    if (fault) {
      const { initContainers = [], containers = [] } = pod?.spec ?? {};
      const asked = [...initContainers, ...containers].find((each) => each.name === container)?.image ?? image;
      const subject = whose === "agent" ? "the image" : "the helper image";
      throw clusterError(`${subject} ${asked} cannot be ${fault.step} (${fault.reason}). ${FIXES[whose][fault.step]}`);
    }
    if (pod?.status?.podIP && state?.running && !ended) return pod;
    if (pod && whose === "agent" && containerID && ended) return pod;
    if (ended) {
      const fix = whose === "helper" && state?.terminated ? `${FIXES.helper.started} ` : "";
      throw clusterError(`container ${container} of pod ${name} did not start: ${ended}. ${fix}${look}`);
    }
    if (unschedulable && Date.now() - began > UNSCHEDULABLE_MS)
      throw clusterError(
        `pod ${name} cannot be scheduled (${unschedulable}). Make room on a node, or register a version with smaller runtime.resources.`,
      );
    if (Date.now() - began > START_MINUTES * 60_000)
      throw clusterError(`pod ${name} did not start in ${START_MINUTES} minutes. ${look}`);
    await sleep(POLL_MS);
  }
}
