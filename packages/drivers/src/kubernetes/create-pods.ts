// Creates the three pods of a start, or none of them.
import { setTimeout as sleep } from "node:timers/promises";
import { weakenedParts } from "./admission.ts";
import { clusterError, explainFailure, type Failure, failureOf } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";
import { deleteAndWait, deleteExpired } from "./leftovers.ts";
import { START_LABEL } from "./names.ts";
import type { Pod, Pods } from "./pod-specs.ts";

/** How long to wait for other runs to make room, and how long the quota may take to notice that a pod has gone. */
const [WAIT_FOR_OTHERS_MS, WAIT_FOR_QUOTA_MS] = [120_000, 5000];
const RETRY_MS = 2000;

/** A refusal that may pass: the quota is used up, or another pod was counted against it at the same moment. */
class NoRoom extends Error {}

/** The API gives one status to all of these refusals, and only its message tells them apart. */
function refusalOf(failure: Failure, { namespace, server }: Cluster): Error {
  const { status, reason } = failure;
  if (status === 409 || (status === 403 && /exceeded quota|status unknown for quota/.test(reason)))
    return new NoRoom(reason);
  if (status === undefined || status === 401 || /cannot create resource/.test(reason))
    return explainFailure(failure, `create pods in namespace ${namespace}`, server);
  return clusterError(
    `the cluster refused a pod: ${reason}. Change the rule or setting that this names, for namespace ${namespace}.`,
  );
}

async function create(cluster: Cluster, body: Pod, dryRun?: "All"): Promise<Pod> {
  try {
    return (await cluster.core.createNamespacedPod({ namespace: cluster.namespace, body, dryRun })) as Pod;
  } catch (error) {
    throw refusalOf(failureOf(error), cluster);
  }
}

export function assertNotWeakened(wanted: Pod, admitted: Pod): void {
  const parts = weakenedParts(wanted, admitted);
  if (parts.length === 0) return;
  throw clusterError(
    `the cluster changed the agent's pod in a way that may weaken it, so the agent was not started: ${parts.join(", ")}. Exempt this namespace from the mutating webhook or policy that does so.`,
  );
}

async function createAll(cluster: Cluster, pods: Pods): Promise<Pods> {
  // A pod from which the probe was removed would start the agent at once, so it is first only tried.
  assertNotWeakened(pods.sandbox, await create(cluster, pods.sandbox, "All"));
  const sandbox = await create(cluster, pods.sandbox);
  assertNotWeakened(pods.sandbox, sandbox);
  return { sandbox, listener: await create(cluster, pods.listener), control: await create(cluster, pods.control) };
}

/** Returns the pods as they were admitted. `plan` is asked for each try, since a pod's deadline counts from its start. */
export async function createPods(
  cluster: Cluster,
  plan: () => Pods,
  signal: AbortSignal,
): Promise<{ wanted: Pods; admitted: Pods }> {
  const began = Date.now();
  let lastSawOthers = began;
  for (;;) {
    signal.throwIfAborted();
    const wanted = plan();
    try {
      return { wanted, admitted: await createAll(cluster, wanted) };
    } catch (error) {
      if (!(error instanceof NoRoom)) throw error;
      // Runs that each kept a part of their pods could wait for each other for ever.
      await deleteAndWait(cluster, `${START_LABEL}=${wanted.sandbox.metadata.labels[START_LABEL]}`);
      const others = await deleteExpired(cluster);
      if (others.length > 0) lastSawOthers = Date.now();
      if (Date.now() - began > WAIT_FOR_OTHERS_MS || Date.now() - lastSawOthers > WAIT_FOR_QUOTA_MS)
        throw clusterError(
          `namespace ${cluster.namespace} has no room for the agent's pod and the two small ones of its proof (${error.message}). Raise its ResourceQuota, or run fewer agents at once.`,
        );
      await sleep(RETRY_MS * (0.5 + Math.random()));
    }
  }
}
