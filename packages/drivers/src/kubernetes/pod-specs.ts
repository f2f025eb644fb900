// The three pods of one start: the agent's, and the listener and the control of its proof.
import type { V1Container, V1Pod, V1PodSpec, V1ResourceRequirements } from "@kubernetes/client-node";
import type { ImageAgent } from "@trust-boundary/project";
import type { Installation } from "./installation.ts";
import {
  AGENT_CONTAINER,
  LISTENER_CONTAINER,
  LISTENER_PORT,
  MONITOR_CONTAINER,
  monitorPortOf,
  PROBE_CONTAINER,
  PROBE_PORT,
  ROLE_LABEL,
  RUN_LABEL,
  SANDBOX_LABEL,
  START_LABEL,
} from "./names.ts";
import { LISTENER, PROBE } from "./scripts.ts";

export type Pod = V1Pod & { metadata: { name: string; labels: Record<string, string> }; spec: V1PodSpec };
export type Pods = Record<"sandbox" | "listener" | "control", Pod>;

export interface PodPlan {
  agent: ImageAgent;
  installation: Pick<Installation, "helperImage" | "imagePullSecrets" | "runtimeClassName" | "placement">;
  /** It tells this start's pods from those of the run's other starts. */
  startId: string;
  gatewayUrl: string;
  token: string;
  now: number;
}

const USER = 65532;
const TMP_MIB = 256;
/** The limit on storage counts /tmp and the logs together. */
const LOGS_MIB = 64;
const FIRST_UNPRIVILEGED_PORT = 1024;

function resources(cpu: number, memoryMiB: number, storageMiB: number): V1ResourceRequirements {
  const limits = { cpu: `${Math.ceil(cpu * 1000)}m`, memory: `${memoryMiB}Mi`, "ephemeral-storage": `${storageMiB}Mi` };
  return { limits, requests: { ...limits } };
}

function hardened(container: V1Container): V1Container {
  return {
    ...container,
    imagePullPolicy: "IfNotPresent",
    securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
  };
}

function helper({ installation }: PodPlan, name: string, script: string, port: number): V1Container {
  const command = ["node", "-e", script, String(port)];
  const { limits } = resources(0.25, 96, 16);
  // A helper is idle once it has started, so it takes little of a small node's room.
  const requests = { ...limits, cpu: "50m" };
  return hardened({ name, image: installation.helperImage, command, resources: { limits, requests } });
}

function pod(plan: PodPlan, name: string, labels: Record<string, string>, spec: V1PodSpec): Pod {
  const { agent, installation, startId, now } = plan;
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: `${name}-${agent.runId}-${startId}`,
      // A service mesh's sidecar would get the pod refused, so the two common ones are asked to stay out.
      labels: { ...labels, [RUN_LABEL]: agent.runId, [START_LABEL]: startId, "sidecar.istio.io/inject": "false" },
      annotations: { "linkerd.io/inject": "disabled" },
    },
    spec: {
      ...spec,
      restartPolicy: "Never",
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // A name server has to be given. At this one a look-up fails at once, and does not leave the pod.
      dnsPolicy: "None",
      dnsConfig: { nameservers: ["127.0.0.1"] },
      activeDeadlineSeconds: Math.min(Math.max(1, Math.ceil((agent.deadline - now) / 1000)), 2 ** 31 - 1),
      terminationGracePeriodSeconds: 1,
      imagePullSecrets: installation.imagePullSecrets.map((secret) => ({ name: secret })),
      runtimeClassName: installation.runtimeClassName,
      nodeSelector: installation.placement?.nodeSelector,
      tolerations: installation.placement?.tolerations,
      securityContext: {
        ...spec.securityContext,
        runAsNonRoot: true,
        runAsUser: USER,
        runAsGroup: USER,
        seccompProfile: { type: "RuntimeDefault" },
      },
    },
  };
}

function agentContainer({ agent, gatewayUrl, token }: PodPlan): V1Container {
  const port = String(agent.port);
  const env = { PORT: port, EVAL_AGENT_PORT: port, EVAL_GATEWAY_URL: gatewayUrl, EVAL_RUN_TOKEN: token };
  return hardened({
    name: AGENT_CONTAINER,
    image: agent.image,
    // Kubernetes expands $(NAME) in a value, and reads $$ as one $.
    env: Object.entries(env).map(([name, value]) => ({ name, value: value.split("$").join("$$") })),
    resources: resources(agent.cpu, agent.memoryMiB, TMP_MIB + LOGS_MIB),
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  });
}

export function podsOf(plan: PodPlan): Pods {
  const probe = helper(plan, PROBE_CONTAINER, PROBE, PROBE_PORT);
  const listener = helper(plan, LISTENER_CONTAINER, LISTENER, LISTENER_PORT);
  listener.env = [{ name: "POD_IPS", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "status.podIPs" } } }];
  const lowPorts = { sysctls: [{ name: "net.ipv4.ip_unprivileged_port_start", value: "0" }] };
  // On the agent's node, the control takes the route that the probe would.
  const labelSelector = { matchLabels: { [SANDBOX_LABEL]: "true", [START_LABEL]: plan.startId } };
  const beside = { weight: 100, podAffinityTerm: { labelSelector, topologyKey: "kubernetes.io/hostname" } };
  return {
    sandbox: pod(
      plan,
      "agent",
      { [SANDBOX_LABEL]: "true" },
      {
        initContainers: [probe],
        containers: [agentContainer(plan), helper(plan, MONITOR_CONTAINER, PROBE, monitorPortOf(plan.agent.port))],
        volumes: [{ name: "tmp", emptyDir: { sizeLimit: `${TMP_MIB}Mi` } }],
        securityContext: plan.agent.port < FIRST_UNPRIVILEGED_PORT ? lowPorts : {},
      },
    ),
    listener: pod(plan, "listener", { [ROLE_LABEL]: "listener" }, { containers: [listener] }),
    control: pod(
      plan,
      "control",
      { [ROLE_LABEL]: "control" },
      {
        containers: [probe],
        affinity: { podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [beside] } },
      },
    ),
  };
}
