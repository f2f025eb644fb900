import { expect, it } from "vitest";
import { plannedPods } from "../../../../test/support/kubernetes.ts";
import { weakenedParts } from "./admission.ts";

function partsAfter(mutate) {
  const { sandbox } = plannedPods({}, { runtimeClassName: "strict" });
  const pod = structuredClone(sandbox);
  mutate({ ...pod, agent: pod.spec.containers[0], probe: pod.spec.initContainers[0] });
  return weakenedParts(sandbox, pod);
}

const set = Object.assign;

it("lets through what a cluster adds that gives the agent nothing", () => {
  const parts = partsAfter(({ spec, metadata, agent }) => {
    set(spec, { tolerations: [{ operator: "Exists" }], serviceAccountName: "default", nodeName: "a" });
    set(spec.securityContext, { fsGroup: 1000, seLinuxOptions: { level: "s0:c1,c2" } });
    set(metadata.labels, { team: "a" });
    set(agent.resources.limits, { cpu: "1", memory: "1Gi" });
    set(agent.securityContext, { runAsNonRoot: true, privileged: false });
    agent.image = agent.image.replace("registry.test", "mirror.test");
    agent.env.push({ name: "REGION", value: "north" });
  });
  expect(parts).toEqual([]);
});

it.each([
  ["the added container proxy", ({ spec }) => spec.containers.push({ name: "proxy" })],
  ["the added container setup", ({ spec }) => spec.initContainers.push({ name: "setup" })],
  ["the added container debug", ({ spec }) => set(spec, { ephemeralContainers: [{ name: "debug" }] })],
  ["the removed container probe", ({ spec }) => spec.initContainers.pop()],
  ["restartPolicy of container probe", ({ probe }) => set(probe, { restartPolicy: "Always" })],
  ["command of container probe", ({ probe }) => set(probe, { command: ["true"] })],
  ["volumes", ({ spec }) => spec.volumes.push({ name: "token", projected: {} })],
  ["hostNetwork", ({ spec }) => set(spec, { hostNetwork: true })],
  ["automountServiceAccountToken", ({ spec }) => set(spec, { automountServiceAccountToken: undefined })],
  ["runtimeClassName", ({ spec }) => set(spec, { runtimeClassName: undefined })],
  ["activeDeadlineSeconds", ({ spec }) => set(spec, { activeDeadlineSeconds: undefined })],
  ["image of container agent", ({ agent }) => set(agent, { image: "registry.test/agent:latest" })],
  ["securityContext.runAsUser of container agent", ({ agent }) => set(agent.securityContext, { runAsUser: 0 })],
  ["securityContext.runAsGroup of container agent", ({ spec }) => set(spec.securityContext, { runAsGroup: undefined })],
  [
    "securityContext.capabilities of container agent",
    ({ agent }) => set(agent.securityContext.capabilities, { add: ["NET_RAW"] }),
  ],
  [
    "securityContext.seccompProfile of container agent",
    ({ agent }) => set(agent.securityContext, { seccompProfile: { type: "Unconfined" } }),
  ],
  ["limits.memory of container agent", ({ agent }) => set(agent.resources.limits, { memory: "2Gi" })],
  ["limits.cpu of container agent", ({ agent }) => set(agent.resources.limits, { cpu: undefined })],
  ["env.KEY of container agent", ({ agent }) => agent.env.push({ name: "KEY", valueFrom: { secretKeyRef: {} } })],
  ["env.EVAL_GATEWAY_URL of container agent", ({ agent }) => agent.env.push({ name: "EVAL_GATEWAY_URL", value: "x" })],
  ["the label agent-eval/sandbox", ({ metadata }) => set(metadata.labels, { "agent-eval/sandbox": "false" })],
  [
    "the annotation k8s.v1.cni.cncf.io/networks",
    ({ metadata }) => set(metadata.annotations, { "k8s.v1.cni.cncf.io/networks": "lan" }),
  ],
])("finds a change to %s", (part, mutate) => {
  expect(partsAfter(mutate)).toContain(part);
});
