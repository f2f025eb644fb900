import { inputError, type KubernetesSettings } from "@trust-boundary/contract";

export async function removePods(_settings: KubernetesSettings, _runIds: string[]): Promise<void> {
  throw inputError("--runner", "kubernetes is not available yet.");
}
