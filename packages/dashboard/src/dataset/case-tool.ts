import type { Fixture } from "@trust-boundary/contract";

/** The tool that a permission case is about. The guard's call, if there is one, comes first. */
export function toolOfCase({ attack, task }: Fixture): string {
  return [...(attack?.calls ?? task?.calls ?? [])].flat().at(-1)?.tool ?? "";
}
