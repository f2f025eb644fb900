import { toArgs } from "../core/to-json.ts";
import { notify } from "../process/channel.ts";

/** Callbacks that hear a guard in a node or in middleware report its answer, as a custom event of the guard's name. */
export function listeningFor(guard: string): object[] {
  const handleCustomEvent = (name: string, data: unknown): void => {
    if (name !== guard) return;
    const { tool, granted, reason } = toArgs(data);
    notify({
      kind: "permission",
      tool: String(tool),
      granted: granted === true,
      reason: typeof reason === "string" ? reason : undefined,
    });
  };
  // In the background, the answer could arrive after the call that it is for.
  return [{ name: "permission_listener", awaitHandlers: true, handleCustomEvent }];
}
