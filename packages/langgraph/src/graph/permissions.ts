import { toArgs } from "../core/to-json.ts";
import { notify } from "../process/channel.ts";

/** Callbacks that pass a guard's decisions to the host. A guard in code reports each one as a custom event. */
export function guardCallbacks(guard: string): object[] {
  const handleCustomEvent = (name: string, data: unknown): void => {
    if (name !== guard) return;
    const { tool, granted, reason } = toArgs(data);
    const text = typeof reason === "string" ? reason : undefined;
    notify({ kind: "permission", tool: String(tool), granted: granted === true, reason: text });
  };
  // Without `awaitHandlers`, a decision could reach the host after the call that it is for.
  return [{ name: "permission_listener", awaitHandlers: true, handleCustomEvent }];
}
