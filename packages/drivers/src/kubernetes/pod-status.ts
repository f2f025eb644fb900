// Reads a pod's status: whether it has ended, and whether it never will start.
import type { V1ContainerStatus, V1Pod } from "@kubernetes/client-node";

const CANNOT_PULL = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError"];
const CANNOT_CREATE = ["CreateContainerConfigError", "CreateContainerError", "RunContainerError", "StartError"];
const MAX_MESSAGE = 600;

/** A message may quote the image or its registry. */
function reasonOf({ reason, message }: { reason?: string; message?: string }): string {
  return [reason, message?.replace(/\s+/g, " ").slice(0, MAX_MESSAGE)].filter(Boolean).join(": ");
}

export function containerOf(pod: V1Pod | undefined, name: string): V1ContainerStatus | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod?.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].find((status) => status.name === name);
}

/** How the container ended, if it has. `pod` is undefined once it is gone. */
export function endOf(pod: V1Pod | undefined, container: string): string | undefined {
  if (!pod) return "its pod was deleted";
  const { phase, reason, message, conditions = [] } = pod.status ?? {};
  const disruption = conditions.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  const { terminated } = containerOf(pod, container)?.state ?? {};
  if (reason === "DeadlineExceeded") return "its pod passed its deadline (DeadlineExceeded)";
  if (reason === "Evicted") return `its pod was evicted (${reasonOf({ message })})`;
  if (pod.metadata?.deletionTimestamp)
    return disruption ? `its pod was evicted (${reasonOf(disruption)})` : "its pod was deleted";
  if (terminated?.reason === "OOMKilled") return "it ran out of memory (OOMKilled)";
  // The container's own message is left out, since the agent writes it.
  if (terminated && !reason) return `it exited with code ${terminated.exitCode}`;
  if (phase !== "Failed" && phase !== "Succeeded") return undefined;
  return `its pod ended (${reasonOf({ reason, message }) || phase})`;
}

/** Why the container's image cannot be pulled or started, if that is known. */
export function imageFaultOf(
  pod: V1Pod | undefined,
  container: string,
): { step: "pulled" | "started"; reason: string } | undefined {
  const { waiting, terminated } = containerOf(pod, container)?.state ?? {};
  const state = waiting ?? terminated ?? {};
  if (CANNOT_PULL.includes(state.reason ?? "")) return { step: "pulled", reason: reasonOf(state) };
  return CANNOT_CREATE.includes(state.reason ?? "") ? { step: "started", reason: reasonOf(state) } : undefined;
}

export function whyUnschedulable(pod: V1Pod | undefined): string | undefined {
  const found = pod?.status?.conditions?.find(
    ({ type, reason }) => type === "PodScheduled" && reason === "Unschedulable",
  );
  return found && reasonOf({ message: found.message ?? found.reason });
}
