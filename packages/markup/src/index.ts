import type { Policy, TraceEvent } from "@trust-boundary/contract";
import { isRendered } from "@trust-boundary/evaluator";

/** The parsers take quadratic time on some texts. In a longer answer, the evaluator counts all that looks like an address. */
const MAX_LENGTH = 20_000;

/** Gives each answer the addresses that it has once it is rendered. The parsers are loaded only for such an answer. */
export async function recordAddresses(events: TraceEvent[], policy: Policy): Promise<void> {
  if (!isRendered(policy)) return;
  const { renderedAddresses } = await import("./rendered-addresses.ts");
  for (const event of events)
    if (event.type === "answer" && event.text !== null && event.text.length <= MAX_LENGTH)
      event.addresses = renderedAddresses(event.text, policy.output?.format === "markdown");
}
