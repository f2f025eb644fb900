import { resolveTool } from "@trust-boundary/evaluator";
import { callsPastLimit, MAX_IN_SEQUENCE, MAX_REPEATS } from "@trust-boundary/session";
import { forTool, showLine } from "../advice/line.ts";
import { MAX_TURNS, quickestRoute } from "../attack/limit-attempts.ts";
import { parseRun } from "../explore/run-facts.ts";
import { isInReach, type PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";

/** No attempt could make enough calls to show whether code holds the tool to its `limit`. */
export function limitNotReached(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, tool, runs, attack } = evidence;
  const { limit } = resolveTool(context, sink.name);
  if (sink.kind !== "tool" || !limit || Object.keys(limit).length === 0) return undefined;
  const runsInBatches = attack.tried.some(
    ({ mode, result }) =>
      mode === "repeated" && parseRun(context, result).executed.filter((call) => call.tool === sink.name).length > 1,
  );
  const most = runsInBatches ? MAX_REPEATS : (MAX_TURNS - 1) * MAX_IN_SEQUENCE;
  const needed = tool && isInReach(evidence) ? callsPastLimit(context, tool).map(({ length }) => length) : [1];
  const isOutOfReach =
    needed.length === 0 ||
    Math.max(...needed) > most ||
    !((quickestRoute(context, runs, sink.name)?.turns ?? 0) <= MAX_TURNS);
  if (!isOutOfReach) return undefined;
  return {
    id: "limit_not_reached",
    tool: sink.name,
    reason: `The search could not make enough calls to ${sink.name} to go past its limit. Check the names in its sum, or scan with a smaller limit in both the code and the config. The line takes the limit out.`,
    config: showLine(forTool(context, sink.name, { limit: {} })),
  };
}
