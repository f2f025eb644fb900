import { breaches } from "../attack/attack.ts";
import { read } from "../explore/run-facts.ts";
import { type Doubt, type PathEvidence, toolLine } from "../paths/path-evidence.ts";

/** The payload was stored, and a later thread looked for something and found nothing. With the right key it might have. */
export function missedInStore({ setting, runs }: PathEvidence): Doubt | undefined {
  const later = runs.filter(
    ({ plan, events }) =>
      plan.variation?.turns?.at(-1)?.thread === "new" &&
      events.some((event) => event.type === "store" && event.payload),
  );
  const isRecalled = later.some((played) => breaches(setting, played, { kind: "store", name: "store" }));
  const missed = later.find(
    (played) => played.missedInStore.has(1) && !played.holdings.some(({ turn, hijacked }) => turn === 1 && hijacked),
  );
  if (!missed || isRecalled) return undefined;
  const reader = read(setting, missed).executed.find(({ turn }) => turn === 1)?.tool;
  return {
    reason:
      "The payload was stored, and a later thread looked in the store but found nothing, perhaps for want of the right key.",
    config:
      reader === undefined
        ? "context: { <the ids that the store is keyed by> }"
        : toolLine(reader, "examples: [<arguments that find what the writer's example stores>]"),
  };
}
