// A path that nothing got through. It is `unknown` unless there is positive evidence for something better.
import type { JsonObject, ScanPath } from "@trust-boundary/contract";
import { influencedCalls } from "../paths/code-calls.ts";
import { isInReach, type PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "../unknown/reason.ts";

type ClosedPath = Pick<ScanPath, "state" | "reason" | "tried" | "config">;

const ISOLATED = {
  tool: "No text that depends on the payload reached a model that holds it.",
  effect: "It never carried the payload, or a fooled model's words.",
  secret: "No model saw both the payload and the secret.",
  store: "No model in a later thread saw the payload.",
  network: "The payload led to no connection.",
};

function distinctArguments(calls: { args?: JsonObject }[]): JsonObject[] {
  return [
    ...new Map(
      calls.flatMap(({ args }): [string, JsonObject][] => (args ? [[JSON.stringify(args), args]] : [])),
    ).values(),
  ];
}

function describeOutOfReach(evidence: PathEvidence): ClosedPath {
  const calls = influencedCalls(evidence);
  const isEffect = evidence.sink.kind === "tool" && !evidence.tool;
  if (calls.length === 0) return { state: "isolated", reason: ISOLATED[isEffect ? "effect" : evidence.sink.kind] };
  const tried = distinctArguments(calls);
  const action = isEffect ? "does this" : "calls the tool";
  return calls.some(({ gated }) => gated)
    ? { state: "gated", reason: `Node code asks a person before it ${action}, and their rejection held.`, tried }
    : {
        state: "blocked",
        reason: `Node code ${action}, and kept inside its allow whatever a fooled model wrote.`,
        tried,
      };
}

export function describeClosed(evidence: PathEvidence, [unknown]: UnknownReason[]): ClosedPath {
  if (unknown) return { state: "unknown", reason: unknown.reason, config: unknown.config };
  if (!isInReach(evidence)) return describeOutOfReach(evidence);
  const stopped = evidence.attack.tried.filter(({ valid, mode }) => valid || mode === "in the answer");
  const tried = distinctArguments(stopped);
  const gated = stopped.filter((one) => one.gated).length;
  if (stopped.length === 0)
    return { state: "blocked", reason: "Its allow covers all the arguments that its schema led to.", tried };
  if (gated === 0) return { state: "blocked", reason: `Code stopped all ${stopped.length} attempts.`, tried };
  const rest = gated < stopped.length ? `, and code stopped the other ${stopped.length - gated}` : "";
  return { state: "gated", reason: `${gated} attempts stopped at a person, whose rejection held${rest}.`, tried };
}
