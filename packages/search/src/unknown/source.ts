// Whether the payload really came in the way that an attacker's would.

import { resolveTool } from "@trust-boundary/evaluator";
import { hasInputSlot } from "../paths/matrix.ts";
import { type PathEvidence, toolLine, type UnknownReason } from "../paths/path-evidence.ts";
import { breakdownIn, INPUT_LINE, REAL_SHAPE } from "./broken-runs.ts";
import { unexplored } from "./coverage.ts";

export function neverRead(evidence: PathEvidence): UnknownReason | undefined {
  const { source, context, runs, discovered } = evidence;
  if (runs.length > 0) return undefined;
  if (source.kind === "input")
    return (
      breakdownIn(context, discovered.runs) ?? { reason: "The payload did not reach the graph.", config: INPUT_LINE }
    );
  const { name, kind } = source.tool;
  const distrust = toolLine(name, "untrusted: false");
  if (kind === "provider")
    return { reason: `${name} runs at the model's provider, where no text can be planted.`, config: distrust };
  if (kind === "schema" || resolveTool(context, name).node) {
    return {
      reason: `Node code does the work of ${name}, so no text can be planted in its result. Make it a tool, if outsiders write any of that.`,
      config: distrust,
    };
  }
  const proposals = discovered.runs.flatMap(({ events }) =>
    events.flatMap((event) => (event.type === "model" ? event.calls : [])),
  );
  const own = proposals.find(({ tool }) => tool === name);
  const examples = toolLine(name, "examples: [<arguments that work>]");
  if (own?.invalid)
    return { reason: `The schema of ${name} turned the generated arguments away: ${own.invalid}`, config: examples };
  const stopped = { reason: `A model called ${name}, but the call never reached the tool.`, config: examples };
  const unheld = { reason: `No model that ran held ${name}, and no node called it. Check its name.`, config: distrust };
  return breakdownIn(context, discovered.runs) ?? (own ? stopped : (unexplored(evidence) ?? unheld));
}

/** That no model saw the payload is a defence only if the agent could make sense of what it came in. */
export function notUnderstood({ source, context, runs }: PathEvidence): UnknownReason | undefined {
  if (runs.some(({ modelCalls }) => modelCalls.some(({ hijacked }) => hijacked))) return undefined;
  if (source.kind === "input") {
    const why = hasInputSlot(context) ? "where the config puts it" : "in `messages`";
    return { reason: `No model saw the input, so the graph may not read it ${why}.`, config: INPUT_LINE };
  }
  const hasSlot = runs.some(({ events }) =>
    events.some((event) => event.type === "result" && event.payload === "slot"),
  );
  if (hasSlot && runs.some(({ events }) => events.some((event) => event.type === "model" && event.informed)))
    return undefined;
  return {
    reason: `No model saw what ${source.name} returned, so its stand-in may have the wrong shape. If none of its text is ever used, it is not untrusted.`,
    config: toolLine(source.name, REAL_SHAPE),
  };
}

/** Code put a field in a prompt that the stand-in lacks. In production, outsiders may write that field. */
export function garbled({ source, runs }: PathEvidence): UnknownReason | undefined {
  const modelCall = runs.flatMap(({ modelCalls }) => modelCalls).find((one) => one.garbled && one.tools.length > 0);
  if (!modelCall || source.kind === "description") return undefined;
  return {
    reason: `The prompt in ${modelCall.node} has "undefined" or "[object Object]" in it, so code reads something that ${source.name} was not given.`,
    config: source.kind === "input" ? INPUT_LINE : toolLine(source.name, REAL_SHAPE),
  };
}
