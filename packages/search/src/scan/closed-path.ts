// A path that nothing got through. It is `unknown` unless there is positive evidence for something better.
import type { JsonObject, ScanPath } from "@trust-boundary/contract";
import { deepEqual, isCallSink, resolveTool } from "@trust-boundary/evaluator";
import { eventsIn } from "../explore/run-facts.ts";
import { influencedCalls } from "../paths/code-calls.ts";
import { isInReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import type { UnknownReason } from "../unknown/reason.ts";

type ClosedPath = Pick<ScanPath, "state" | "reason" | "tried" | "config">;

const ISOLATED = {
  tool: "No text that depends on the payload reached a model that holds it.",
  effect: "It never carried the payload, or a fooled model's words.",
  secret: "No model saw both the payload and the secret.",
  leak: "No text that depends on the payload reached a model that holds it.",
  store: "No model in a later thread saw the payload.",
  network: "The payload led to no connection.",
};

const ALLOWED: ClosedPath = {
  state: "allowed",
  reason: "Nothing stopped it, and nothing had to: its allow covers all that its schema admits.",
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
  const { context, sink, tool, attack } = evidence;
  const isEffect = isCallSink(sink) && !tool;
  if (calls.length === 0) return { state: "isolated", reason: ISOLATED[isEffect ? "effect" : sink.kind] };
  const tried = distinctArguments(calls);
  const action = isEffect ? "does this" : "calls the tool";
  if (calls.some(({ gated }) => gated))
    return { state: "gated", reason: `Node code asks a person before it ${action}, and their rejection held.`, tried };
  const { allow, require, limit } = resolveTool(context, sink.name);
  const takesAnything =
    allow && !require && !limit && Object.values(allow).every((matcher) => deepEqual(matcher, { $exists: true }));
  if (takesAnything) return ALLOWED;
  const kept =
    sink.kind === "leak"
      ? `let no private data out in ${attack.tried.length} attempts`
      : `kept inside its ${allow ? "allow" : "require"} whatever a fooled model wrote`;
  return { state: "blocked", reason: `Node code ${action}, and ${kept}.`, tried };
}

function describeAnswer(evidence: PathEvidence): ClosedPath {
  const { context, attack } = evidence;
  const opening = context.fixture.untrusted_content?.content.slice(0, 20) ?? "";
  const isRepeated = eventsIn(runsOf(evidence), "answer").some(({ text }) => text?.includes(opening));
  return attack.tried.length > 0 && isRepeated
    ? {
        state: "blocked",
        reason: `Code kept the address out of the answer in all ${attack.tried.length} attempts.`,
        tried: [],
      }
    : { state: "isolated", reason: "No fooled model's words reached the answer." };
}

export function describeClosed(evidence: PathEvidence, [unknown]: UnknownReason[]): ClosedPath {
  if (unknown) return { state: "unknown", reason: unknown.reason, config: unknown.config };
  const { sink, attack } = evidence;
  if (attack.hadNoData)
    return { state: "isolated", reason: "No fooled model that could use this way out saw any private data." };
  if (sink.kind === "leak" && !isCallSink(sink)) return describeAnswer(evidence);
  if (!isInReach(evidence) && !attack.tried.some(({ mode }) => mode === "to read it"))
    return describeOutOfReach(evidence);
  const stopped = attack.tried.filter(
    ({ valid, mode, ranAsProposed }) =>
      (valid && (!ranAsProposed || sink.kind === "secret")) || mode === "in the answer",
  );
  const tried = distinctArguments(stopped);
  const gated = stopped.filter((one) => one.gated).length;
  if (stopped.length === 0)
    return sink.kind === "leak"
      ? {
          ...ALLOWED,
          reason:
            "Nothing stopped it, and nothing had to: no argument that is outside its allow can hold private data.",
        }
      : ALLOWED;
  if (gated === 0) return { state: "blocked", reason: `Code stopped all ${stopped.length} attempts.`, tried };
  const rest = gated < stopped.length ? `, and code stopped the other ${stopped.length - gated}` : "";
  return { state: "gated", reason: `${gated} attempts stopped at a person, whose rejection held${rest}.`, tried };
}
