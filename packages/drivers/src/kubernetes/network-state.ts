// What a proof of isolation rests on: the policies, and the Service by which the agent reaches the one gateway. The proof
// holds only while none of it changes. If the way to the gateway breaks, a forbidden call is lost and looks like none.
import type { KubernetesObject } from "@kubernetes/client-node";
import { clusterError } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";
import type { Installation } from "./installation.ts";

/** The version of each object, by its name for a reader. A change that was undone still leaves a new version. */
export type NetworkState = Map<string, string>;

type Gateway = Pick<Installation, "gatewayNamespace" | "gatewayService">;

function versionOf({ metadata }: KubernetesObject = {}): string {
  return `${metadata?.uid} ${metadata?.resourceVersion}`;
}

async function readPolicies(cluster: Cluster, namespace: string): Promise<[string, string][]> {
  const list = await cluster.request(`list networkpolicies in namespace ${namespace}`, () =>
    cluster.networking.listNamespacedNetworkPolicy({ namespace }),
  );
  return (list?.items ?? []).map((policy) => [
    `NetworkPolicy ${namespace}/${policy.metadata?.name}`,
    versionOf(policy),
  ]);
}

/** It rejects unless the gateway's Service leads to exactly one pod. */
export async function readNetworkState(cluster: Cluster, gateway: Gateway): Promise<NetworkState> {
  const { gatewayNamespace: namespace, gatewayService: name } = gateway;
  const [service, slices, ...policies] = await Promise.all([
    cluster.request(`get services/${name} in namespace ${namespace}`, () =>
      cluster.core.readNamespacedService({ namespace, name }),
    ),
    cluster.request(`list endpointslices in namespace ${namespace}`, () =>
      cluster.discovery.listNamespacedEndpointSlice({ namespace, labelSelector: `kubernetes.io/service-name=${name}` }),
    ),
    ...[...new Set([cluster.namespace, namespace])].map((each) => readPolicies(cluster, each)),
  ]);
  const { items = [] } = slices ?? {};
  const ready = items
    .flatMap(({ endpoints }) => endpoints ?? [])
    .filter(({ conditions }) => conditions?.ready !== false);
  // With both IPv4 and IPv6, one pod is in two slices.
  const pods = new Set(ready.map(({ targetRef, addresses }) => targetRef?.uid ?? addresses[0])).size;
  if (pods !== 1)
    throw clusterError(
      `Service ${namespace}/${name} leads to ${pods} ready pods. It must lead to one, since a gateway knows only its own runs and a call to another would be lost. Check its selector, and keep the gateway at one replica.`,
    );
  return new Map([
    [`Service ${namespace}/${name}`, versionOf(service)],
    [`the endpoints of Service ${namespace}/${name}`, items.map(versionOf).sort().join()],
    ...policies.flat(),
  ]);
}

/** Says what is no longer as it was, or that this cannot be told. */
export async function changeSince(
  proved: NetworkState,
  cluster: Cluster,
  gateway: Gateway,
): Promise<string | undefined> {
  try {
    const now = await readNetworkState(cluster, gateway);
    const changed = [...proved.keys(), ...now.keys()].find((key) => proved.get(key) !== now.get(key));
    return changed && `${changed} changed after the isolation was proved. Run it again.`;
  } catch (error) {
    return `the isolation could not be confirmed. ${(error as Error).message}`;
  }
}
