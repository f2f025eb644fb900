// What the chart has installed for the runner, as its ConfigMap describes it.
import type { V1PodSpec } from "@kubernetes/client-node";
import type { KubernetesSettings } from "@trust-boundary/contract";
import { clusterError } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";

const CONFIG_MAP = "agent-eval-runner";
const REQUIRED = ["gatewayNamespace", "gatewayService", "adminSecret", "adminSecretKey", "helperImage"] as const;

export interface Installation extends Record<(typeof REQUIRED)[number], string> {
  imagePullSecrets: string[];
  runtimeClassName?: string;
  placement?: Pick<V1PodSpec, "nodeSelector" | "tolerations">;
}

export async function readInstallation(cluster: Cluster, { helper_image }: KubernetesSettings): Promise<Installation> {
  const { namespace, core } = cluster;
  const map = await cluster.request(`get configmaps/${CONFIG_MAP} in namespace ${namespace}`, () =>
    core.readNamespacedConfigMap({ namespace, name: CONFIG_MAP }),
  );
  if (!map)
    throw clusterError(
      `namespace ${namespace} has no ConfigMap ${CONFIG_MAP}. Install the Helm chart, or give the namespace in which it runs agents with --namespace.`,
    );
  const data: Record<string, string | undefined> = { ...map.data, helperImage: helper_image ?? map.data?.helperImage };
  const missing = REQUIRED.filter((key) => !data[key]);
  if (missing.length > 0)
    throw clusterError(`ConfigMap ${namespace}/${CONFIG_MAP} lacks ${missing.join(", ")}. Upgrade the Helm chart.`);
  return {
    ...(data as Record<(typeof REQUIRED)[number], string>),
    imagePullSecrets: data.imagePullSecrets?.match(/[^,\s]+/g) ?? [],
    runtimeClassName: data.runtimeClassName || undefined,
    placement: JSON.parse(data.placement || "{}"),
  };
}

export async function readAdminToken(cluster: Cluster, installation: Installation): Promise<string> {
  // A Secret that was made from a file often ends in a newline, which the gateway drops too.
  if (process.env.EVAL_GATEWAY_ADMIN_TOKEN) return process.env.EVAL_GATEWAY_ADMIN_TOKEN.trim();
  const { gatewayNamespace: namespace, adminSecret: name, adminSecretKey: key } = installation;
  const secret = await cluster.request(
    `get secrets/${name} in namespace ${namespace}, which is needed unless EVAL_GATEWAY_ADMIN_TOKEN is set`,
    () => cluster.core.readNamespacedSecret({ namespace, name }),
  );
  const token = Buffer.from(secret?.data?.[key] ?? "", "base64")
    .toString()
    .trim();
  if (token) return token;
  throw clusterError(
    `the gateway's admin token is not in key ${key} of Secret ${namespace}/${name}. Upgrade the Helm chart, or set EVAL_GATEWAY_ADMIN_TOKEN.`,
  );
}
