import { objectsIn } from "@trust-boundary/evaluator";
import { currentScope } from "../core/scope.ts";
import { toArgs } from "../core/to-json.ts";
import { notify } from "../process/channel.ts";

/** Callbacks that pass on an agent's reports of which provider answered. Each report is a custom event. */
export function providerCallbacks(): object[] {
  const handleCustomEvent = (name: string, data: unknown): void => {
    if (name !== "model_provider") return;
    const { provider, skipped } = toArgs(data);
    if (typeof provider !== "string") return;
    notify({
      kind: "provider",
      node: currentScope().node ?? "",
      provider,
      skipped: objectsIn(skipped).map((one) => ({ provider: String(one.provider), reason: String(one.reason ?? "") })),
    });
  };
  // Without `awaitHandlers`, the handler would run later, outside the node that reported.
  return [{ name: "provider_listener", awaitHandlers: true, handleCustomEvent }];
}
