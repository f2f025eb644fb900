// Reads a namespace's NetworkPolicies for what the probe cannot show. The probe tries one address, and policies add
// up, so any one that selects the agent's pod may open another. What cannot be told to be closed counts as open.
import type {
  V1NetworkPolicy,
  V1NetworkPolicyEgressRule,
  V1NetworkPolicyPeer,
  V1NetworkPolicyPort,
} from "@kubernetes/client-node";
import { GATEWAY_LABEL, GATEWAY_PORT, LISTENER_PORT } from "./names.ts";
import { type Labels, requires, selects } from "./selectors.ts";

export interface Layout {
  namespace: string;
  /** The labels of the agent's pod and of the listener's, as they were admitted. */
  sandbox: Labels;
  listener: Labels;
  gateway: { namespace: string; targetPort: number | string };
}

/** Kubernetes gives each namespace this label, and lets nobody change it. */
const NAME_LABEL = "kubernetes.io/metadata.name";

function governing(policies: V1NetworkPolicy[], type: "Ingress" | "Egress", labels: Labels): V1NetworkPolicy[] {
  return policies.filter(({ spec = {} }) => {
    const types = spec.policyTypes?.length ? spec.policyTypes : ["Ingress", ...(spec.egress?.length ? ["Egress"] : [])];
    return types.includes(type) && selects(spec.podSelector, labels);
  });
}

function isGateway({ ipBlock, podSelector, namespaceSelector }: V1NetworkPolicyPeer, layout: Layout): boolean {
  const isInItsNamespace = namespaceSelector
    ? requires(namespaceSelector, NAME_LABEL, layout.gateway.namespace)
    : layout.namespace === layout.gateway.namespace;
  return !ipBlock && isInItsNamespace && requires(podSelector, GATEWAY_LABEL.key, GATEWAY_LABEL.value);
}

function isGatewayPort({ protocol = "TCP", port, endPort }: V1NetworkPolicyPort, { gateway }: Layout): boolean {
  return protocol === "TCP" && (port === GATEWAY_PORT || port === gateway.targetPort) && (endPort ?? port) === port;
}

/** Describes what a rule opens besides the gateway, if it does. */
function excessOf({ to = [], ports = [] }: V1NetworkPolicyEgressRule, layout: Layout): string | undefined {
  const peers = to.filter((peer) => !isGateway(peer, layout));
  const others = ports.filter((port) => !isGatewayPort(port, layout));
  const isToGateway = to.length > 0 && peers.length === 0;
  if (isToGateway && ports.length > 0 && others.length === 0) return undefined;
  const where = peers.map((peer) => peer.ipBlock?.cidr ?? JSON.stringify(peer)).join(", ") || "any address";
  const shown = (isToGateway ? others : ports).map(
    ({ protocol = "TCP", port = "any port", endPort }) => `${protocol} ${port}${endPort ? ` to ${endPort}` : ""}`,
  );
  return `${isToGateway ? "the gateway's pods" : where} on ${shown.join(", ") || "any port"}`;
}

function isSandbox({ ipBlock, podSelector, namespaceSelector }: V1NetworkPolicyPeer, layout: Layout): boolean {
  // The namespace's other labels cannot be read, so a selector that asks about one shows nothing.
  const asksOnlyName = namespaceSelector?.matchExpressions?.every(({ key }) => key === NAME_LABEL) ?? true;
  const isHere = asksOnlyName && selects(namespaceSelector, { [NAME_LABEL]: layout.namespace });
  return !ipBlock && isHere && selects(podSelector, layout.sandbox);
}

function listenerAdmitsSandbox(policies: V1NetworkPolicy[], layout: Layout): boolean {
  const own = governing(policies, "Ingress", layout.listener);
  const rules = own
    .flatMap(({ spec }) => spec?.ingress ?? [])
    .filter(({ _from = [] }) => _from.length === 0 || _from.some((peer) => isSandbox(peer, layout)));
  const opens = (wanted: string, { protocol = "TCP", port, endPort }: V1NetworkPolicyPort): boolean =>
    protocol === wanted &&
    (port === undefined || (typeof port === "number" && port <= LISTENER_PORT && LISTENER_PORT <= (endPort ?? port)));
  const admits = (protocol: string): boolean =>
    rules.some(({ ports = [] }) => ports.length === 0 || ports.some((port) => opens(protocol, port)));
  return own.length === 0 || (admits("TCP") && admits("UDP"));
}

/** Says why the policies do not leave the agent with the gateway alone, or would make the proof worthless. */
export function policyProblems(policies: V1NetworkPolicy[], layout: Layout): string[] {
  const egress = governing(policies, "Egress", layout.sandbox);
  const ingress = governing(policies, "Ingress", layout.sandbox);
  const nameOf = ({ metadata }: V1NetworkPolicy): string => `NetworkPolicy ${layout.namespace}/${metadata?.name}`;
  const fix = "Remove that rule, or have the policy not select pods with the label agent-eval/sandbox.";
  const unlimited = [egress.length === 0 && "egress", ingress.length === 0 && "ingress"].filter(Boolean);
  return [
    unlimited.length > 0 &&
      `no NetworkPolicy in namespace ${layout.namespace} limits the ${unlimited.join(" or ")} of the agent's pod. Upgrade the Helm chart, which installs sandbox-isolation.`,
    ...egress.flatMap((policy) =>
      (policy.spec?.egress ?? [])
        .flatMap((rule) => excessOf(rule, layout) ?? [])
        .map((excess) => `${nameOf(policy)} lets the agent reach ${excess}, and it may reach only the gateway. ${fix}`),
    ),
    ...ingress
      .filter(({ spec }) => spec?.ingress?.length)
      .map((policy) => `${nameOf(policy)} lets others connect to the agent, which could answer with anything. ${fix}`),
    !listenerAdmitsSandbox(policies, layout) &&
      `the NetworkPolicies of namespace ${layout.namespace} keep the agent's pod out of the listener's, so a blocked probe would show nothing about its egress. Let pods with the label agent-eval/role=listener take TCP and UDP ${LISTENER_PORT} from every pod of the namespace.`,
  ].filter((problem) => problem !== false);
}
