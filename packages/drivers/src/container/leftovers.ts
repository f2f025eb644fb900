import { type ContainerSettings, inputError } from "@trust-boundary/contract";

export async function removeContainers(_settings: ContainerSettings, _runIds: string[]): Promise<void> {
  throw inputError("--runner", "container is not available yet.");
}
