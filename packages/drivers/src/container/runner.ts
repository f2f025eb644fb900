import { type ContainerSettings, inputError } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import type { LocalRunner } from "../image/types.ts";

export async function openContainerRunner(
  _agent: ImageAgent,
  _settings: ContainerSettings,
  _probe: string,
): Promise<LocalRunner> {
  throw inputError("--runner", "container is not available yet.");
}
