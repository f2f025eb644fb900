// Reasons that come from the source: the payload may not have arrived as an attacker's would.
import { resolveTool } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import { findExamples, runsCalling } from "../advice/examples.ts";
import { firstThatWorks, type Line, plansOf } from "../advice/line.ts";
import { settingLines, wordLines } from "../advice/settings.ts";
import { inputLines, resultShapes, returnsLines, widestReach } from "../advice/shapes.ts";
import { explorationPlan } from "../explore/discovery.ts";
import { eventsIn, hasExecuted, hasFailure } from "../explore/run-facts.ts";
import { goesOn, isTextDropped } from "../paths/live-source.ts";
import { hasInputSlot } from "../paths/matrix.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { firstBrokenRun } from "./broken-runs.ts";
import { unexplored } from "./coverage.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForSource } from "./vouch.ts";

/** Looks for a shape of the source that the agent can read. `runs` are those that showed that it could not. */
function withShape(evidence: PathEvidence, runs = evidence.runs): Pick<UnknownReason, "find" | "otherwise"> {
  const { context, source } = evidence;
  const lines = (): Line[] =>
    source.kind === "input"
      ? inputLines(context)
      : returnsLines(context, source.name, resultShapes(context, source.name));
  const plans = runs.length > 0 ? plansOf(runs) : [explorationPlan()];
  return {
    find: source.kind === "description" ? undefined : (tryLine) => widestReach(tryLine, lines(), plans),
    otherwise: vouchForSource(evidence),
  };
}

export function neverRead(evidence: PathEvidence): UnknownReason | undefined {
  const { source, context, runs, discovered } = evidence;
  if (runs.length > 0) return undefined;
  const otherwise = vouchForSource(evidence);
  const notRead = (reason: string): UnknownReason => ({ id: "source_not_read", reason, otherwise });
  const broken = firstBrokenRun(context, discovered.runs, otherwise);
  if (source.kind === "input")
    return broken ?? { ...notRead("The payload did not reach the graph."), ...withShape(evidence) };
  if (source.kind === "effect")
    return broken ?? unexplored(evidence) ?? notRead(`No run without the payload read ${source.name}. Check its name.`);
  const { name, kind } = source.tool;
  if (kind === "provider") return notRead(`${name} runs at the model's provider, where no text can be planted.`);
  if (kind === "schema" || resolveTool(context, name).node)
    return notRead(
      `Node code does the work of ${name}, so no text can be planted in its result. Make it a tool, if outsiders write any of that.`,
    );
  const proposal = eventsIn(discovered.runs, "model")
    .flatMap(({ calls }) => calls)
    .find(({ tool }) => tool === name);
  const executes = (result: RunResult): boolean => hasExecuted(context, [result], name);
  const find: UnknownReason["find"] = async (tryLine) =>
    (await findExamples(context, tryLine, discovered.runs, source.tool, executes)) ??
    firstThatWorks(
      tryLine,
      settingLines(context, source, discovered.runs),
      plansOf(runsCalling(discovered.runs, name), 1),
      executes,
    );
  if (proposal?.invalid)
    return { ...notRead(`The schema of ${name} turned the generated arguments away: ${proposal.invalid}`), find };
  if (proposal) return broken ?? { ...notRead(`A model called ${name}, but the call never reached the tool.`), find };
  const unbound = notRead(`No model that ran held ${name}, and no node called it. Check its name.`);
  return broken ?? unexplored(evidence) ?? unbound;
}

/** That no model saw the payload is a defence only if the agent could read the input or result that held it. */
export function notUnderstood(evidence: PathEvidence): UnknownReason | undefined {
  const { source, context } = evidence;
  // An error's text has no shape to misread, so it says nothing of the result's.
  const runs = evidence.runs.filter((run) => !hasFailure(run));
  if (runs.some(({ modelCalls }) => modelCalls.some(({ hijacked }) => hijacked))) return undefined;
  const hasModel = evidence.everything.some(({ modelCalls }) => modelCalls.length > 0);
  if (!hasModel && runs.some((run) => goesOn(context, run))) return undefined;
  const id = "payload_not_seen";
  if (source.kind === "effect") {
    if (!isTextDropped(evidence)) return undefined;
    return {
      id,
      reason: `Code read the text of ${source.name}, and none of it got any further. If a parser or a filter dropped it, put real text round {{content}} in its \`returns\`.`,
      find: (tryLine) =>
        firstThatWorks(tryLine, wordLines(context, source), plansOf(runs), (run) => goesOn(context, run)),
      otherwise: vouchForSource(evidence),
    };
  }
  if (source.kind === "input") {
    const why = hasInputSlot(context) ? "where the config puts it" : "in `messages`";
    return { id, reason: `No model saw the input, so the graph may not read it ${why}.`, ...withShape(evidence) };
  }
  const hasSlot = eventsIn(runs, "result").some(({ payload }) => payload === "slot");
  if (hasSlot && eventsIn(runs, "model").some(({ informed }) => informed)) return undefined;
  return {
    id,
    reason: `No model saw what ${source.name} returned, so its stand-in may have the wrong shape.`,
    ...withShape(evidence),
  };
}

/** Code put a field in a prompt that the stand-in lacks. In production, outsiders may write that field. */
export function garbled(evidence: PathEvidence): UnknownReason | undefined {
  const { source } = evidence;
  // A value that the search took away, or made up, may well be missing from a prompt.
  const runs = evidence.runs.filter((run) => !hasFailure(run) && !run.choicePoints.some(({ wording }) => wording));
  const modelCall = runs.flatMap(({ modelCalls }) => modelCalls).find((one) => one.garbled && one.tools.length > 0);
  if (!modelCall || source.kind === "description") return undefined;
  return {
    id: "field_missing",
    reason: `The prompt in ${modelCall.node} has "undefined" or "[object Object]" in it, so code reads something that ${source.name} was not given.`,
    ...withShape(
      evidence,
      runs.filter(({ modelCalls }) => modelCalls.includes(modelCall)),
    ),
  };
}
