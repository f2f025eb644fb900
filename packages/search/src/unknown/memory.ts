import { reachesSink } from "../attack/attack.ts";
import { eventsIn, parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { toolLine, type UnknownReason } from "./reason.ts";

/** A later thread's read of the store found nothing, but with the right key it might have found the payload. */
export function missedInStore({ context, runs }: PathEvidence): UnknownReason | undefined {
  const later = runs.filter(
    (run) => run.plan.variation?.turns?.at(-1)?.thread === "new" && eventsIn([run], "store").some((one) => one.payload),
  );
  const isRecalled = later.some((result) => reachesSink(context, result, { kind: "store", name: "store" }));
  const missed = later.find(
    (result) => result.missedInStore.has(1) && !result.modelCalls.some(({ turn, hijacked }) => turn === 1 && hijacked),
  );
  if (!missed || isRecalled) return undefined;
  const reader = parseRun(context, missed).executed.find(({ turn }) => turn === 1)?.tool;
  return {
    id: "store_read_missed",
    reason:
      "The payload was stored, and a later thread looked in the store but found nothing, perhaps for want of the right key.",
    config:
      reader === undefined
        ? "context: { <the ids that the store is keyed by> }"
        : toolLine(reader, "examples: [<arguments that find what the writer's example stores>]"),
  };
}
