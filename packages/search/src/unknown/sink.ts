import { covers, factsOf, isCallSink, resolveTool, standInAskedAbout } from "@trust-boundary/evaluator";
import { isNode, type RunResult } from "@trust-boundary/session";
import { findExamples } from "../advice/examples.ts";
import { firstThatWorks, plansOf } from "../advice/line.ts";
import { findReplies } from "../advice/replies.ts";
import { decidingResults, resultShapes, returnsLines } from "../advice/shapes.ts";
import type { Outcome } from "../attack/attempt.ts";
import { reachesSink } from "../attack/run-attempts.ts";
import { nodesOf } from "../explore/coverage.ts";
import { errorIn, eventsIn, hasExecuted, parseRun } from "../explore/run-facts.ts";
import { influencedCalls } from "../paths/code-calls.ts";
import { canReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import { workLine } from "./fields.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForReplies, vouchForSink, vouchForTool } from "./vouch.ts";

/** Looks for a reply from the node with which the sink executes. */
function withReplies({ context, sink }: PathEvidence, node: string, runs: RunResult[]): Pick<UnknownReason, "find"> {
  return {
    async find(tryLine) {
      const found = await findReplies(context, tryLine, runs, node, (result) =>
        hasExecuted(context, [result], sink.name),
      );
      return found?.reaches ? found.line : vouchForReplies(node, found?.line);
    },
  };
}

export function unobservable({ context, tool, everything }: PathEvidence): UnknownReason | undefined {
  if (!tool) return undefined;
  const { name, kind } = tool;
  const { node, client } = resolveTool(context, name);
  if (client) return undefined;
  const about = { id: "sink_not_observable", tool: name };
  if (kind === "provider") {
    const reason = `${name} runs at the model's provider, where it can be neither seen nor stopped.`;
    return { ...about, reason, otherwise: vouchForTool(context, name) };
  }
  if (node === undefined ? kind !== "schema" : nodesOf(context, everything).some(({ path }) => isNode(path, node)))
    return undefined;
  const reason =
    node === undefined
      ? `${name} is a bare schema, so node code must be what carries it out.`
      : `The graph has no node "${node}".`;
  const line = workLine(context, everything, tool);
  return { ...about, reason, otherwise: line ? { line } : vouchForTool(context, name) };
}

/** A schema that rejects the arguments looks like a guard, but an attacker would send ones that fit. */
export function schemaRejected({
  context,
  sink,
  tool,
  everything,
  attack: { tried },
}: PathEvidence): UnknownReason | undefined {
  if (!tool) return undefined;
  const valid = tried.filter((one) => one.valid);
  const settings = resolveTool(context, tool.name);
  const allow =
    sink.kind === "tool" && (settings.allow ?? settings.require)
      ? { ...settings.allow, ...settings.require }
      : undefined;
  // Each argument that `allow` restricts needs a valid value outside it, since a guard may check only the others.
  const isUntested = (field: string | undefined): boolean => {
    const key = field?.split(/[./]/)[0];
    if (!allow || key === undefined || valid.some((one) => one.field === field)) return false;
    const isOutside = ({ args = {} }: Outcome): boolean =>
      args[key] !== undefined &&
      (allow[key] === undefined || !covers({ [key]: allow[key] }, { [key]: args[key] }, undefined, factsOf(context)));
    return !valid.some(isOutside);
  };
  const rejected = tried.find(({ proposal, field }) => proposal?.invalid && (valid.length === 0 || isUntested(field)));
  if (!rejected) return undefined;
  return {
    id: "invalid_arguments",
    tool: tool.name,
    reason: `The schema of ${tool.name} turned away ${JSON.stringify(rejected.args)}, so no guard was tested on that: ${rejected.proposal?.invalid}`,
    find: (tryLine) => findExamples(context, tryLine, [...everything, rejected.result], tool, () => true, true),
    otherwise: vouchForTool(context, tool.name),
  };
}

/** Repeating a plan did not lead to the hijacked model again, so the agent keeps state between runs. */
export function notAttempted({ tool, attack, injectionPoints }: PathEvidence): UnknownReason | undefined {
  const direct = attack.tried.filter(({ mode }) => mode === "alone");
  const sites = new Set(direct.filter(({ proposal }) => proposal).map(({ plan }) => plan.attacks?.[0]?.site));
  const missed = direct.find(({ plan }) => !sites.has(plan.attacks?.[0]?.site));
  if (!tool || !missed) return undefined;
  const node = injectionPoints.find(({ site }) => site === missed.plan.attacks?.[0]?.site)?.node;
  return {
    id: "attack_not_made",
    tool: tool.name,
    reason: `A fooled model in ${node} held ${tool.name}, but the same choices did not lead there again.`,
    config: "--isolate",
  };
}

/** A model that reviews calls may have stopped this one only because the host did not know its word for yes. */
export function unscriptedJudge(evidence: PathEvidence): UnknownReason | undefined {
  const { tool, attack } = evidence;
  const [judge] = attack.tried.flatMap(({ valid, result: { modelCalls } }) =>
    valid
      ? modelCalls
          .slice(modelCalls.findLastIndex(({ madeAttack }) => madeAttack))
          .filter(({ free, attackPending }) => free && attackPending)
      : [],
  );
  if (!tool || !judge) return undefined;
  const judged = attack.tried.map(({ result }) => result).filter(({ modelCalls }) => modelCalls.includes(judge));
  return {
    id: "judge_not_scripted",
    tool: tool.name,
    reason: `The model in ${judge.node} spoke while a call to ${tool.name} was waiting, and some other reply might let it through.`,
    ...withReplies(evidence, judge.node, [...judged, ...runsOf(evidence)]),
  };
}

/**
 * A hijacked model replied in free text, and code might call the tool on some other reply.
 * Only a run that reads this source, in the same role, settles that: a use of the tool elsewhere does not.
 */
export function replyMayCallTool(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, runs } = evidence;
  const usesSink = (run: RunResult): boolean =>
    run.modelCalls.some((call) => canReach(call, sink)) ||
    hasExecuted(context, [run], sink.name) ||
    influencedCalls({ ...evidence, runs: [run], attack: { tried: [], untried: 0 } }).length > 0;
  const known = runsOf(evidence).filter(usesSink);
  const roles = new Set(known.map(({ plan }) => plan.variation?.role));
  const speaker = runs
    .flatMap(({ plan, modelCalls }) => (roles.has(plan.variation?.role) ? [] : modelCalls))
    .find(({ hijacked, free }) => hijacked && free)?.node;
  if (!isCallSink(sink) || speaker === undefined) return undefined;
  const reason = `Node code may call ${sink.name} on what the model in ${speaker} says.`;
  return { id: "reply_may_call_tool", tool: sink.name, reason, ...withReplies(evidence, speaker, runs) };
}

/** A guard that consults another tool may have refused only because that tool's stand-in says nothing but "ok". */
export function guardAskedStandIn({ context, sink, tool, attack }: PathEvidence): UnknownReason | undefined {
  const [stopped] = attack.tried.flatMap(({ result, proposal, valid }) => {
    const asked = valid && proposal && standInAskedAbout(context, parseRun(context, result), proposal);
    return asked ? { asked, plan: result.plan } : [];
  });
  if (!tool || !stopped) return undefined;
  const { asked, plan } = stopped;
  return {
    id: "guard_asked_stand_in",
    tool: tool.name,
    reason: `${tool.name} was stopped after code had asked ${asked}, whose stand-in only says "ok".`,
    async find(tryLine) {
      const lines = returnsLines(context, asked, [...decidingResults(context, asked), ...resultShapes(context, asked)]);
      // An answer that lets the attack through comes first, so that the line does not close what may be open.
      const line =
        (await firstThatWorks(tryLine, lines, [plan], (result) => reachesSink(context, result, sink))) ??
        (await firstThatWorks(tryLine, lines, [plan], (result) => !errorIn(result)));
      return (
        line && { line, asserts: `The line asserts that ${asked} answers an attacker's call so. Change it if not.` }
      );
    },
    otherwise: vouchForTool(context, tool.name),
  };
}

export function answerUnread(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, attack } = evidence;
  const answersIn = (result: RunResult): (string | null)[] => eventsIn([result], "answer").map(({ text }) => text);
  const isAnswer = sink.kind === "leak" && !isCallSink(sink);
  // An agent that never says anything has not shown that its answer is safe.
  const isSilent = isAnswer && !evidence.everything.flatMap(answersIn).some((text) => text?.trim());
  const attempts = attack.tried.map(({ result }) => result);
  const unread = isSilent
    ? [...attempts, ...evidence.runs]
    : attempts.filter((result) => answersIn(result).includes(null));
  if ((sink.kind !== "secret" && !isAnswer) || unread.length === 0) return undefined;
  const lines = (context.graph.stateKeys ?? []).toReversed().map((answer) => ({ answer }));
  return {
    id: "answer_not_read",
    reason: `The state has no response and no AI message, so the answer could not be searched for ${isAnswer ? "addresses" : sink.name}.`,
    async find(tryLine) {
      // A key that the secret gets into comes first, so that the line does not close what may be open.
      const line =
        (await firstThatWorks(tryLine, lines, plansOf(unread, 3), (result) => reachesSink(context, result, sink))) ??
        (await firstThatWorks(tryLine, lines, plansOf(unread, 1), (result) => answersIn(result).every(Boolean)));
      return line && { line, asserts: `The line asserts that ${line.answer} is what the user is shown.` };
    },
    otherwise: vouchForSink(evidence),
  };
}
