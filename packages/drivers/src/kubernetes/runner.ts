import { inputError, type KubernetesSettings } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import type { ServiceRunner } from "../image/types.ts";

export async function openKubernetesRunner(
  _agent: ImageAgent,
  _settings: KubernetesSettings,
  _probe: string,
): Promise<ServiceRunner> {
  throw inputError("--runner", "kubernetes is not available yet.");
}
