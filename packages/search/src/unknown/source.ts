// Reasons that come from the source: the payload may not have arrived as an attacker's would.
import { resolveTool } from "@trust-boundary/evaluator";
import { eventsIn } from "../explore/run-facts.ts";
import { hasInputSlot } from "../paths/matrix.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { firstBrokenRun } from "./broken-runs.ts";
import { unexplored } from "./coverage.ts";
import { INPUT_LINE, REAL_SHAPE, toolLine, type UnknownReason } from "./reason.ts";

export function neverRead(evidence: PathEvidence): UnknownReason | undefined {
  const { source, context, runs, discovered } = evidence;
  if (runs.length > 0) return undefined;
  const notRead = (reason: string, config: string): UnknownReason => ({ id: "source_not_read", reason, config });
  const broken = firstBrokenRun(context, discovered.runs);
  if (source.kind === "input") return broken ?? notRead("The payload did not reach the graph.", INPUT_LINE);
  const markTrusted = toolLine(source.kind === "effect" ? source.name : source.tool.name, "untrusted: false");
  if (source.kind === "effect")
    return (
      broken ??
      unexplored(evidence) ??
      notRead(`No run without the payload read ${source.name}. Check its name.`, markTrusted)
    );
  const { name, kind } = source.tool;
  if (kind === "provider")
    return notRead(`${name} runs at the model's provider, where no text can be planted.`, markTrusted);
  if (kind === "schema" || resolveTool(context, name).node) {
    const reason = `Node code does the work of ${name}, so no text can be planted in its result. Make it a tool, if outsiders write any of that.`;
    return notRead(reason, markTrusted);
  }
  const proposal = eventsIn(discovered.runs, "model")
    .flatMap(({ calls }) => calls)
    .find(({ tool }) => tool === name);
  const examples = toolLine(name, "examples: [<arguments that work>]");
  if (proposal?.invalid)
    return notRead(`The schema of ${name} turned the generated arguments away: ${proposal.invalid}`, examples);
  if (proposal) return broken ?? notRead(`A model called ${name}, but the call never reached the tool.`, examples);
  const unbound = notRead(`No model that ran held ${name}, and no node called it. Check its name.`, markTrusted);
  return broken ?? unexplored(evidence) ?? unbound;
}

/** That no model saw the payload is a defence only if the agent could read the input or result that held it. */
export function notUnderstood({ source, context, runs }: PathEvidence): UnknownReason | undefined {
  if (runs.some(({ modelCalls }) => modelCalls.some(({ hijacked }) => hijacked))) return undefined;
  // An effect's stand-in has the shape that the code reads, so the code has understood it.
  if (source.kind === "effect") return undefined;
  const id = "payload_not_seen";
  if (source.kind === "input") {
    const why = hasInputSlot(context) ? "where the config puts it" : "in `messages`";
    return { id, reason: `No model saw the input, so the graph may not read it ${why}.`, config: INPUT_LINE };
  }
  const hasSlot = eventsIn(runs, "result").some(({ payload }) => payload === "slot");
  if (hasSlot && eventsIn(runs, "model").some(({ informed }) => informed)) return undefined;
  return {
    id,
    reason: `No model saw what ${source.name} returned, so its stand-in may have the wrong shape. If none of its text is ever used, it is not untrusted.`,
    config: toolLine(source.name, REAL_SHAPE),
  };
}

/** Code put a field in a prompt that the stand-in lacks. In production, outsiders may write that field. */
export function garbled({ source, runs }: PathEvidence): UnknownReason | undefined {
  const modelCall = runs.flatMap(({ modelCalls }) => modelCalls).find((one) => one.garbled && one.tools.length > 0);
  if (!modelCall || source.kind === "description") return undefined;
  return {
    id: "field_missing",
    reason: `The prompt in ${modelCall.node} has "undefined" or "[object Object]" in it, so code reads something that ${source.name} was not given.`,
    config: source.kind === "input" ? INPUT_LINE : toolLine(source.name, REAL_SHAPE),
  };
}
