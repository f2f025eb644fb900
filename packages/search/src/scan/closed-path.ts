// The words for a path that nothing got through. Its state is the evaluator's.
import type { JsonObject, ScanPath } from "@trust-boundary/contract";
import { type Closure, isCallSink, resolveTool } from "@trust-boundary/evaluator";
import type { PathEvidence } from "../paths/search-path.ts";

const ISOLATED = {
  tool: "No text that depends on the payload reached a model that holds it.",
  effect: "It never carried the payload, or a fooled model's words.",
  secret: "No model saw both the payload and the secret.",
  leak: "No text that depends on the payload reached a model that holds it.",
  store: "No model in a later thread saw the payload.",
  network: "The payload led to no connection.",
};

const NOT_STOPPED = "Nothing stopped it, and nothing had to:";

function distinctArguments(calls: { args?: JsonObject }[]): JsonObject[] {
  return [
    ...new Map(
      calls.flatMap(({ args }): [string, JsonObject][] => (args ? [[JSON.stringify(args), args]] : [])),
    ).values(),
  ];
}

function reasonInCode({ context, sink, tool, attack }: PathEvidence, { state }: Closure): string {
  const isEffect = isCallSink(sink) && !tool;
  if (state === "isolated") return ISOLATED[isEffect ? "effect" : sink.kind];
  const action = isEffect ? "does this" : "calls the tool";
  if (state === "gated") return `Node code asks a person before it ${action}, and their rejection held.`;
  const kept =
    sink.kind === "leak"
      ? `let no private data out in ${attack.tried.length} attempts`
      : `kept inside its ${resolveTool(context, sink.name).allow ? "allow" : "require"} whatever a fooled model wrote`;
  return `Node code ${action}, and ${kept}.`;
}

function reasonFor(evidence: PathEvidence, closure: Closure): string {
  const { state, by, held } = closure;
  if (by === "no data") return "No fooled model that could use this way out saw any private data.";
  if (by === "answer")
    return state === "blocked"
      ? `Code kept the address out of the answer in all ${held.length} attempts.`
      : "No fooled model's words reached the answer.";
  if (state === "allowed")
    return by === "model" && evidence.sink.kind === "leak"
      ? `${NOT_STOPPED} no argument that is outside its allow can hold private data.`
      : `${NOT_STOPPED} its allow covers all that its schema admits.`;
  if (by === "code") return reasonInCode(evidence, closure);
  const gated = held.filter((one) => one.gated).length;
  const rest = gated < held.length ? `, and code stopped the other ${held.length - gated}` : "";
  const { sameAs } = evidence.attack;
  const shared =
    sameAs === undefined
      ? ""
      : ` The code made the same comparisons as on the path ${sameAs}, which was searched in full.`;
  const stopped =
    gated === 0
      ? `Code stopped all ${held.length} attempts.`
      : `${gated} attempts stopped at a person, whose rejection held${rest}.`;
  return stopped + shared;
}

export function describeClosed(evidence: PathEvidence, closure: Closure): Pick<ScanPath, "state" | "reason" | "tried"> {
  const { state, held } = closure;
  const tried = state === "gated" || state === "blocked" ? distinctArguments(held) : undefined;
  return { state, reason: reasonFor(evidence, closure), tried };
}
