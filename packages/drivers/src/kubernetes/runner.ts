// Runs an agent's image in a pod whose only way out is the gateway.
//
// The pod's init container is our probe, which has the address, node and policies that the agent will have. It does
// not end until the host tells it to, and the agent's container cannot start before that. The host tells it once the
// pod is as it was asked for, the namespace's policies leave it only the gateway, and the probe has shown that they are
// enforced. So if a check fails, or the host dies first, no code of the agent's has run.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, type KubernetesSettings } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import { hostAndPort, WorkloadRecorder } from "../core/workload.ts";
import type { ServiceRunner } from "../image/types.ts";
import { clusterError } from "./api-errors.ts";
import { Cluster } from "./cluster.ts";
import { assertNotWeakened, createPods } from "./create-pods.ts";
import { findGateway, type GatewayService } from "./gateway-service.ts";
import { type Installation, readAdminToken, readInstallation } from "./installation.ts";
import { deleteAndWait, deleteExpired } from "./leftovers.ts";
import {
  AGENT_CONTAINER,
  LISTENER_CONTAINER,
  MONITOR_CONTAINER,
  monitorPortOf,
  PROBE_CONTAINER,
  START_LABEL,
} from "./names.ts";
import { policyProblems } from "./network-policies.ts";
import { changeSince, readNetworkState } from "./network-state.ts";
import { type Pod, type Pods, podsOf } from "./pod-specs.ts";
import { containerOf } from "./pod-status.ts";
import { ProbeClient } from "./probe-client.ts";
import { proveIsolation } from "./proof.ts";
import { RunningPod } from "./running-pod.ts";
import { waitForStart } from "./wait-for-start.ts";

interface Setup {
  agent: ImageAgent;
  cluster: Cluster;
  installation: Installation;
  gateway: GatewayService;
}

const ROUND_PAUSE_MS = 200;

async function assertPoliciesConfine({ cluster, installation, gateway }: Setup, pods: Pods): Promise<void> {
  const { namespace, networking } = cluster;
  const policies = await cluster.request(`list networkpolicies in namespace ${namespace}`, () =>
    networking.listNamespacedNetworkPolicy({ namespace }),
  );
  const problems = policyProblems(policies?.items ?? [], {
    namespace,
    sandbox: pods.sandbox.metadata.labels,
    listener: pods.listener.metadata.labels,
    gateway: { namespace: installation.gatewayNamespace, targetPort: gateway.targetPort },
  });
  if (problems.length > 0) throw new InputError(problems.flatMap((problem) => clusterError(problem).problems));
}

/** Lets the agent's container start, if all the checks hold. */
async function proveAndRelease(
  setup: Setup,
  wanted: Pods,
  admitted: Pods,
  token: string,
  signal: AbortSignal,
): Promise<void> {
  const { cluster, gateway } = setup;
  const [sandboxName, listenerName, controlName] = [admitted.sandbox, admitted.listener, admitted.control].map(
    ({ metadata }) => metadata.name,
  ) as [string, string, string];
  await assertPoliciesConfine(setup, admitted);
  await waitForStart(cluster, sandboxName, PROBE_CONTAINER, signal);
  const listener = (await waitForStart(cluster, listenerName, LISTENER_CONTAINER, signal)) as Pod;
  await waitForStart(cluster, controlName, PROBE_CONTAINER, signal);
  const [probe, control] = [
    new ProbeClient(cluster, sandboxName, signal),
    new ProbeClient(cluster, controlName, signal),
  ];
  await probe.waitUntilListening();
  await control.waitUntilListening();

  // A cluster with both IPv4 and IPv6 may enforce policies for only one.
  const { podIP, podIPs = [] } = listener.status ?? {};
  for (const host of new Set([podIP as string, ...podIPs.map(({ ip }) => ip)]))
    await proveIsolation({
      probe: (tag) => probe.try({ host, tag, gateway: gateway.url, token }),
      control: (tag) => control.try({ host, tag }),
      pause: () => sleep(ROUND_PAUSE_MS),
      now: Date.now,
    });
  // A controller may have changed the pod or the policies since the pod was admitted.
  const sandbox = (await waitForStart(cluster, sandboxName, PROBE_CONTAINER, signal)) as Pod;
  assertNotWeakened(wanted.sandbox, sandbox);
  await assertPoliciesConfine(setup, { ...admitted, sandbox, listener });
  await Promise.all([cluster.deletePod(listenerName), cluster.deletePod(controlName)]);
  signal.throwIfAborted();
  await probe.release();
}

/** A call that the network loses would look like one that was never made. One slow try is not yet an outage. */
async function whyUnreachable(monitor: ProbeClient, gateway: string, token: string): Promise<string | undefined> {
  const reaches = (): Promise<boolean | undefined> =>
    monitor.try({ gateway, token }).then(
      (tried) => tried.gateway,
      () => false,
    );
  if ((await reaches()) || (await reaches())) return undefined;
  return "the agent's pod could not be shown to reach the gateway, so a call may have been lost. Check the cluster's network.";
}

async function startPod(setup: Setup, token: string, signal: AbortSignal): Promise<RunningPod> {
  const { agent, cluster, installation, gateway } = setup;
  const startId = randomBytes(5).toString("hex");
  const plan = (): Pods => podsOf({ agent, installation, startId, gatewayUrl: gateway.url, token, now: Date.now() });
  const workload = new WorkloadRecorder();
  try {
    const { wanted, admitted } = await createPods(cluster, plan, signal);
    const proved = await readNetworkState(cluster, installation);
    await proveAndRelease(setup, wanted, admitted, token, signal);
    const { name, uid } = admitted.sandbox.metadata;
    const pod = await waitForStart(cluster, name, AGENT_CONTAINER, signal);
    const monitorPort = monitorPortOf(agent.port);
    const monitor = new ProbeClient(cluster, name, signal, monitorPort);
    await waitForStart(cluster, name, MONITOR_CONTAINER, signal);
    await monitor.waitUntilListening();
    const ip = pod.status?.podIP ?? "";
    workload.started({
      pod_uid: uid,
      pod: name,
      namespace: cluster.namespace,
      container: containerOf(pod, AGENT_CONTAINER)?.containerID?.replace(/^.*:\/\//, ""),
      // A port-forward connects to the agent on its loopback.
      internal: [
        new URL(gateway.url).host,
        ...["127.0.0.1", "::1"].map((own) => hostAndPort(own, monitorPort)),
        ...[ip, "127.0.0.1", "::1"].filter(Boolean).map((own) => hostAndPort(own, agent.port)),
      ],
    });
    const findChange = async (): Promise<string | undefined> =>
      (await changeSince(proved, cluster, installation)) ?? whyUnreachable(monitor, gateway.url, token);
    return new RunningPod(cluster, { pod, ip, port: agent.port, gatewayUrl: gateway.url, workload, findChange });
  } catch (error) {
    await deleteAndWait(cluster, `${START_LABEL}=${startId}`).catch((failure: unknown) => {
      if (!(error instanceof InputError && failure instanceof InputError)) throw error;
      throw failure.message === error.message ? error : new InputError([...error.problems, ...failure.problems]);
    });
    throw error;
  }
}

export async function openKubernetesRunner(
  agent: ImageAgent,
  settings: KubernetesSettings,
  _probe: string,
): Promise<ServiceRunner> {
  const cluster = await Cluster.open(settings);
  const installation = await readInstallation(cluster, settings);
  const token = await readAdminToken(cluster, installation);
  await deleteExpired(cluster);
  const gateway = await findGateway(cluster, installation);
  return {
    service: { address: gateway.address, token },
    start: (link, signal) => startPod({ agent, cluster, installation, gateway }, link.token, signal),
    close: async () => gateway.close(),
  };
}
