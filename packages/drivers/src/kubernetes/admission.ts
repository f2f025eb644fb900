// Compares the agent's pod as the cluster admitted it with the one that was asked for, since a webhook may change it.
// A change that gives the agent nothing, such as a toleration or a mirror of the same digest, is let through.
import { isDeepStrictEqual } from "node:util";
import type { V1Container, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import type { Pod } from "./pod-specs.ts";

const KEPT = [
  "restartPolicy",
  "automountServiceAccountToken",
  "enableServiceLinks",
  "dnsPolicy",
  "dnsConfig",
  "volumes",
  "hostNetwork",
  "hostPID",
  "hostIPC",
  "shareProcessNamespace",
  "resourceClaims",
] as const;
/** With a `restartPolicy`, the probe would be a sidecar, and would not hold the agent back. */
const KEPT_IN_CONTAINER = [
  "command",
  "args",
  "envFrom",
  "volumeMounts",
  "volumeDevices",
  "ports",
  "restartPolicy",
] as const;
/** Multus gives a pod a second network for these, on which no NetworkPolicy holds. */
const NETWORK_ANNOTATIONS = ["k8s.v1.cni.cncf.io/networks", "v1.multus-cni.io/default-network"];
const UNITS: Record<string, number> = {
  ...{ m: 1e-3, "": 1, k: 1e3, M: 1e6, G: 1e9 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 },
};

/** Security settings that may be added or changed, each with the test of a value that is no weaker. */
const HARMLESS: Record<string, (value: unknown) => boolean> = {
  runAsUser: (id) => Number(id) > 0,
  runAsGroup: (id) => Number(id) > 0,
  fsGroup: (id) => Number(id) > 0,
  fsGroupChangePolicy: () => true,
  supplementalGroupsPolicy: () => true,
  privileged: (value) => value === false,
  procMount: (value) => value === "Default",
  appArmorProfile: (profile) => (profile as { type?: string } | undefined)?.type === "RuntimeDefault",
  seLinuxOptions: (options) => Object.keys(options ?? {}).every((key) => key === "level"),
};

/** Drops the client's classes, and the keys that it leaves undefined. */
function plain<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

function changedKeys<T>(keys: readonly (keyof T & string)[], wanted: T, admitted: T): string[] {
  return keys.filter((key) => !isDeepStrictEqual(wanted[key], admitted[key]));
}

/** It is NaN for a quantity that is absent or not understood. */
function amountOf(quantity = ""): number {
  const [, number, unit = ""] = /^([\d.]+)([a-zA-Z]*)$/.exec(quantity) ?? [];
  return Math.round(Number(number) * (UNITS[unit] ?? Number.NaN) * 1000);
}

function digestOf(image = ""): string | undefined {
  return image.split("@")[1];
}

function securityChanges(wanted: Record<string, unknown>, admitted: Record<string, unknown>): string[] {
  const keys = Object.keys({ ...wanted, ...admitted });
  return changedKeys(keys, wanted, admitted).filter((key) => !HARMLESS[key]?.(admitted[key]));
}

function containerChanges(wanted: V1Container, admitted: V1Container, pods: [V1PodSpec, V1PodSpec]): string[] {
  const [asked, given] = [wanted.resources?.limits ?? {}, admitted.resources?.limits ?? {}];
  const [ours, theirs] = [wanted.env ?? [], admitted.env ?? []];
  const security = securityChanges(
    { ...pods[0].securityContext, ...wanted.securityContext },
    { ...pods[1].securityContext, ...admitted.securityContext },
  );
  const variables = [
    ...ours.filter(({ name, value }) => theirs.findLast((each) => each.name === name)?.value !== value),
    ...theirs.filter(({ valueFrom }) => valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef),
  ];
  return [
    ...changedKeys(KEPT_IN_CONTAINER, wanted, admitted),
    ...(digestOf(wanted.image) && digestOf(wanted.image) !== digestOf(admitted.image) ? ["image"] : []),
    ...security.map((key) => `securityContext.${key}`),
    ...Object.keys({ ...asked, ...given }).flatMap((key) =>
      amountOf(given[key]) <= amountOf(asked[key]) ? [] : `limits.${key}`,
    ),
    ...variables.map(({ name }) => `env.${name}`),
  ].map((path) => `${path} of container ${wanted.name}`);
}

/** Names each part of the pod that was changed in a way that may weaken it. */
export function weakenedParts(asked: Pod, answer: V1Pod): string[] {
  const [{ metadata, spec }, admitted] = [plain(asked), plain(answer)];
  const given = admitted.spec ?? { containers: [] };
  const containers = (["initContainers", "containers", "ephemeralContainers"] as const).flatMap((kind) => {
    const [ours, theirs] = [spec[kind] ?? [], given[kind] ?? []] as [V1Container[], V1Container[]];
    const added = theirs.filter(({ name }) => !ours.some((each) => each.name === name));
    return [
      ...added.map(({ name }) => `the added container ${name}`),
      ...ours.flatMap((wanted) => {
        const found = theirs.find(({ name }) => name === wanted.name);
        return found ? containerChanges(wanted, found, [spec, given]) : `the removed container ${wanted.name}`;
      }),
    ];
  });
  const { labels = {}, annotations = {} } = admitted.metadata ?? {};
  return [
    ...changedKeys(KEPT, spec, given),
    ...(spec.runtimeClassName ? changedKeys(["runtimeClassName"], spec, given) : []),
    ...((given.activeDeadlineSeconds ?? Infinity) > (spec.activeDeadlineSeconds ?? 0) ? ["activeDeadlineSeconds"] : []),
    ...containers,
    ...changedKeys(Object.keys(metadata.labels), metadata.labels, labels).map((key) => `the label ${key}`),
    ...NETWORK_ANNOTATIONS.filter((key) => key in annotations).map((key) => `the annotation ${key}`),
  ];
}
