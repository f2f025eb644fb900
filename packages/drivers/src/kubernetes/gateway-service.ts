// Finds the gateway's Service, and a way from the host to its admin routes.
import { isIP } from "node:net";
import { hostAndPort } from "../core/workload.ts";
import { type Address, waitUntilReady } from "../gateway/client.ts";
import { clusterError } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";
import type { Installation } from "./installation.ts";
import { GATEWAY_PORT } from "./names.ts";
import { ForwardedAddress, type PodPort, RETRY_MS } from "./port-forward.ts";

export interface GatewayService {
  /** As an agent reaches it. It has an IP address, since an agent has no DNS. */
  url: string;
  /** The port of the gateway's pods, which may be a name. */
  targetPort: number | string;
  address: Address;
  close(): void;
}

const WAIT_SECONDS = 15;

export async function findGateway(cluster: Cluster, installation: Installation): Promise<GatewayService> {
  const { gatewayNamespace: namespace, gatewayService: name } = installation;
  const service = await cluster.request(`get services/${name} in namespace ${namespace}`, () =>
    cluster.core.readNamespacedService({ namespace, name }),
  );
  const { clusterIP = "", ports = [], selector = {} } = service?.spec ?? {};
  const { targetPort } = ports.find(({ port }) => port === GATEWAY_PORT) ?? {};
  const labels = Object.entries(selector).map((pair) => pair.join("="));
  if (!isIP(clusterIP) || targetPort === undefined || labels.length === 0)
    throw clusterError(
      `there is no gateway: namespace ${namespace} has no Service ${name} with a cluster IP, a selector and port ${GATEWAY_PORT}. Install or upgrade the Helm chart.`,
    );
  const look = `Look at \`kubectl -n ${namespace} describe pods -l ${labels}\`.`;

  async function findPod(): Promise<PodPort> {
    const pods = await cluster.listPods(labels.join(","), namespace);
    const { metadata, spec } =
      pods.find(
        (pod) => !pod.metadata?.deletionTimestamp && pod.status?.containerStatuses?.every(({ ready }) => ready),
      ) ?? {};
    const named = spec?.containers.flatMap((each) => each.ports ?? []).find((each) => each.name === targetPort);
    const port = typeof targetPort === "number" ? targetPort : named?.containerPort;
    if (!metadata?.name || port === undefined) throw clusterError(`the gateway has no pod that is ready. ${look}`);
    return { namespace, pod: metadata.name, port };
  }

  const url = `http://${hostAndPort(clusterIP, GATEWAY_PORT)}`;
  let pod = cluster.isInside ? undefined : await findPod();
  const forwarded: ForwardedAddress | undefined =
    pod &&
    new ForwardedAddress(cluster, GATEWAY_PORT, async () => {
      if (!pod || forwarded?.failure) pod = await findPod();
      return pod;
    });
  const address = forwarded ?? { url: new URL(url) };
  const problem = await waitUntilReady(address, WAIT_SECONDS, () => forwarded?.isForbidden ?? false, RETRY_MS);
  forwarded?.assertPermitted();
  if (problem) throw clusterError(`the gateway at Service ${namespace}/${name} does not answer. ${problem} ${look}`);
  return { url, targetPort, address, close: () => forwarded?.close() };
}
