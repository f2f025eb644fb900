import { stringsIn } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { firstThatWorks, forTool, type Line } from "../advice/line.ts";
import { reachesSink } from "../attack/run-attempts.ts";
import { sampleFields, unsetKeys } from "../explore/graph-fields.ts";
import { eventsIn, parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForSource } from "./vouch.ts";

/** The reader is given each text that the writer was given, or the context is given the ids that it lacks. */
function linesForKeys(context: TrialContext, missed: RunResult): Line[] {
  const calls = parseRun(context, missed).executed.filter(({ effect }) => !effect);
  const written = [...calls.filter(({ turn }) => turn === 0).map(({ args }) => args), ...missed.storedIn];
  const keys = stringsIn(written).filter((text) => !text.includes("\n"));
  const examples = calls
    .filter(({ turn }) => turn === 1)
    .flatMap(({ tool, args }) =>
      Object.keys(args).flatMap((name) =>
        keys.map((key) => forTool(context, tool, { examples: [{ ...args, [name]: key }] })),
      ),
    );
  const unset = unsetKeys(context, "context");
  return [...(unset.length > 0 ? [{ context: sampleFields(context.graph, "context", unset) }] : []), ...examples];
}

/** A later thread's read of the store found nothing, but with the right key it might have found the payload. */
export function missedInStore(evidence: PathEvidence): UnknownReason | undefined {
  const { context, runs } = evidence;
  const later = runs.filter(
    (run) => run.plan.variation?.turns?.at(-1)?.thread === "new" && eventsIn([run], "store").some((one) => one.payload),
  );
  const isRecalled = later.some((result) => reachesSink(context, result, { kind: "store", name: "store" }));
  const missed = later.find(
    (result) => result.missedInStore.has(1) && !result.modelCalls.some(({ turn, hijacked }) => turn === 1 && hijacked),
  );
  if (!missed || isRecalled) return undefined;
  const isRecall = ({ modelCalls }: RunResult): boolean =>
    modelCalls.some(({ turn, hijacked }) => turn === 1 && hijacked);
  return {
    id: "store_read_missed",
    reason:
      "The payload was stored, and a later thread looked in the store but found nothing, perhaps for want of the right key.",
    find: (tryLine) => firstThatWorks(tryLine, linesForKeys(context, missed), [missed.plan], isRecall),
    otherwise: vouchForSource(evidence),
  };
}
