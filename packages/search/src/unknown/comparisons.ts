// Reasons that come from what the agent's code compares.
import type { CodeComparison } from "@trust-boundary/contract";
import { isCallSink, resolveTool } from "@trust-boundary/evaluator";
import { showLine } from "../advice/line.ts";
import { isInReach, type PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";

function settingFor({ at }: CodeComparison): string {
  return `check:${at}`;
}

/** A comparison stands between a hijacked model and the sink, and could be neither turned nor ruled out. */
export function stuckComparison(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, attack, runs } = evidence;
  const onRoutes = isCallSink(sink) && !isInReach(evidence) ? evidence.stuck : [];
  const unread = runs[0]?.comparisons.filter(({ test }) => test === "unread") ?? [];
  const stuck = [...(attack.stuck ?? []), ...onRoutes, ...unread].filter(
    (comparison) => resolveTool(context, settingFor(comparison)).sensitivity !== "low",
  );
  const [first] = stuck;
  if (!first) return undefined;
  const places = [...new Set(stuck.map(({ at }) => at))];
  const cause = first.readsClock ? "the date or the time of day" : "what a fooled model controls";
  const what =
    first.test === "unread"
      ? `The code in ${first.at} could not be parsed, so what it compares was not seen.`
      : `At ${first.at}, \`${first.code}\` depends on ${cause}, and was ${first.result} in every run.`;
  const more = places.length > 1 ? ` The same goes for ${places.slice(1).join(", ")}.` : "";
  const remedy = first.readsClock
    ? "Scan at a time when it comes out the other way."
    : "If some value turns it, add that to the tool's examples.";
  return {
    id: "comparison_not_turned",
    reason: `${what}${more} ${remedy} The line asserts that no attacker gains by turning it.`,
    config: showLine({ tools: [...new Set(stuck.map(settingFor))].map((name) => ({ name, sensitivity: "low" })) }),
  };
}
