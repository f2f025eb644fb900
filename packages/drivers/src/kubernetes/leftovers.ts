import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import type { KubernetesSettings } from "@trust-boundary/contract";
import { clusterError } from "./api-errors.ts";
import { Cluster } from "./cluster.ts";
import { RUN_LABEL } from "./names.ts";

const POLL_MS = 250;
const GONE_SECONDS = 60;
/** This machine's clock may be ahead of the cluster's, and another host may still be reading the pod's log. */
const MARGIN_MS = 60_000;

/** A pod that was never scheduled is not ended by its deadline, so the status alone does not tell. */
export function isPastDeadline({ metadata, spec, status }: V1Pod, now: number): boolean {
  const created = metadata?.creationTimestamp?.getTime() ?? Infinity;
  const margin = status?.reason === "DeadlineExceeded" ? 0 : MARGIN_MS;
  return now > created + (spec?.activeDeadlineSeconds ?? Infinity) * 1000 + margin;
}

type Deleter = Pick<Cluster, "namespace" | "listPods" | "deletePod">;

async function deleteEach(cluster: Deleter, pods: V1Pod[]): Promise<void> {
  const names = pods.flatMap(({ metadata }) => (metadata?.deletionTimestamp ? [] : (metadata?.name ?? [])));
  await Promise.all(names.map((name) => cluster.deletePod(name)));
}

/** Deletes the pods that the selector finds, and settles once they are gone. */
export async function deleteAndWait(cluster: Deleter, selector: string): Promise<void> {
  const end = Date.now() + GONE_SECONDS * 1000;
  for (;;) {
    const pods = await cluster.listPods(selector);
    if (pods.length === 0) return;
    if (Date.now() > end)
      throw clusterError(
        `${pods.map(({ metadata }) => metadata?.name).join(", ")} had not gone after ${GONE_SECONDS} s. Its node may be down. Look at \`kubectl -n ${cluster.namespace} describe pods -l '${selector}'\`.`,
      );
    await deleteEach(cluster, pods);
    await sleep(POLL_MS);
  }
}

/** Deletes the pods of any run that is past its deadline, without waiting for them. Returns the other runs' pods. */
export async function deleteExpired(cluster: Deleter): Promise<V1Pod[]> {
  const pods = await cluster.listPods(RUN_LABEL);
  const expired = pods.filter((pod) => isPastDeadline(pod, Date.now()));
  await deleteEach(cluster, expired);
  return pods.filter((pod) => !expired.includes(pod));
}

export async function removePods(settings: KubernetesSettings, runIds: string[]): Promise<void> {
  const cluster = await Cluster.open(settings);
  if (runIds.length > 0) await deleteAndWait(cluster, `${RUN_LABEL} in (${runIds.join(",")})`);
  await deleteExpired(cluster);
}
