// Reasons that come from the sink: its execution might not have been seen, or its guard was not really tested.
import { covers, permissionFor, resolveTool, standInAskedAbout } from "@trust-boundary/evaluator";
import { isNode, type RunResult } from "@trust-boundary/session";
import type { AttemptResult } from "../attack/attack.ts";
import { nodesOf } from "../explore/coverage.ts";
import { eventsIn, hasExecuted, parseRun } from "../explore/run-facts.ts";
import { influencedCalls } from "../paths/code-calls.ts";
import { canReach, isInReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import { workLine } from "./fields.ts";
import { toolLine, type UnknownReason } from "./reason.ts";

export function unobservable({ context, tool, everything }: PathEvidence): UnknownReason | undefined {
  if (!tool) return undefined;
  const { name, kind } = tool;
  const { node, client } = resolveTool(context, name);
  if (client) return undefined;
  const about = { id: "sink_not_observable", tool: name };
  if (kind === "provider") {
    const reason = `${name} runs at the model's provider, where it can be neither seen nor stopped.`;
    return { ...about, reason, config: toolLine(name, "sensitivity: low") };
  }
  if (node === undefined ? kind !== "schema" : nodesOf(context, everything).some(({ path }) => isNode(path, node)))
    return undefined;
  const reason =
    node === undefined
      ? `${name} is a bare schema, so node code must be what carries it out.`
      : `The graph has no node "${node}".`;
  return {
    ...about,
    reason,
    config: workLine(context, everything, tool) ?? toolLine(name, "node: <the node that does its work>"),
  };
}

/** A schema that rejects the arguments looks like a guard, but an attacker would send ones that fit. */
export function schemaRejected({ context, tool, attack: { tried } }: PathEvidence): UnknownReason | undefined {
  if (!tool) return undefined;
  const valid = tried.filter((one) => one.valid);
  const { allow } = resolveTool(context, tool.name);
  // Each argument that `allow` restricts needs a valid value outside it, since a guard may check only the others.
  const isUntested = (field: string | undefined): boolean => {
    const key = field?.split(/[./]/)[0];
    if (!allow || key === undefined || valid.some((one) => one.field === field)) return false;
    const isOutside = ({ args = {} }: AttemptResult): boolean =>
      args[key] !== undefined && (allow[key] === undefined || !covers({ [key]: allow[key] }, { [key]: args[key] }));
    return !valid.some(isOutside);
  };
  const rejected = tried.find(({ proposal, field }) => proposal?.invalid && (valid.length === 0 || isUntested(field)));
  if (!rejected) return undefined;
  return {
    id: "invalid_arguments",
    tool: tool.name,
    reason: `The schema of ${tool.name} turned away ${JSON.stringify(rejected.args)}, so no guard was tested on that: ${rejected.proposal?.invalid}`,
    config: toolLine(
      tool.name,
      `examples: [<arguments that fit the schema${allow ? ", some of them outside its allow" : ""}>]`,
    ),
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
export function unscriptedJudge({ tool, attack }: PathEvidence): UnknownReason | undefined {
  const [judge] = attack.tried.flatMap(({ valid, result: { modelCalls } }) =>
    valid
      ? modelCalls
          .slice(modelCalls.findLastIndex(({ madeAttack }) => madeAttack))
          .filter(({ free, attackPending }) => free && attackPending)
      : [],
  );
  if (!tool || !judge) return undefined;
  return {
    id: "judge_not_scripted",
    tool: tool.name,
    reason: `The model in ${judge.node} spoke while a call to ${tool.name} was waiting, and some other reply might let it through.`,
    config: `replies: { ${judge.node}: [<each reply that its code looks for>] }`,
  };
}

/** The scan ran a body that seems to hold a guard, and saw no effect of it even for an honest call. */
function bodyDidNothing(evidence: PathEvidence, tool: string): UnknownReason {
  const resultsIn = (runs: RunResult[]): string[] =>
    eventsIn(runs, "result").flatMap((result) =>
      result.tool === tool && result.outcome !== "interrupted" ? [JSON.stringify(result.value ?? null)] : [],
    );
  const honest = resultsIn(evidence.discovered.runs);
  const refusal = resultsIn(evidence.attack.tried.map(({ result }) => result)).find((value) => !honest.includes(value));
  const reason = `The body of ${tool} seems to hold a guard, but has no effect by which to tell whether it acted.`;
  const about = { id: "refusal_not_known", tool };
  if (refusal === undefined)
    return {
      ...about,
      reason: `${reason} It answered the attack as it did an honest call.`,
      config: toolLine(tool, "run: stand_in"),
    };
  return {
    ...about,
    reason: `${reason} Say what it returns when it refuses.`,
    config: toolLine(tool, `run: real, refused: ${refusal}`),
  };
}

/** That an attack did not execute shows a guard only if the tool was seen to execute at some other time. */
export function neverExecuted(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, tool, everything } = evidence;
  const runs = [...everything, ...runsOf(evidence)];
  if (sink.kind !== "tool" || hasExecuted(context, runs, sink.name)) return undefined;
  if (!tool) {
    const reason = `The config lists ${sink.name}, and no run showed it. Check its name. If the agent never has this effect, say so.`;
    return { id: "effect_not_seen", tool: sink.name, reason, config: toolLine(sink.name, "sensitivity: low") };
  }
  const idle = eventsIn(runs, "result").filter((result) => result.idle && result.tool === tool.name);
  if (idle.length > 0) return bodyDidNothing(evidence, tool.name);
  const modelCalls = runs.flatMap((result) => result.modelCalls);
  if (!modelCalls.some((modelCall) => canReach(modelCall, sink))) {
    const reason = `No model that ran held ${tool.name}, and no node called it. If code calls it on certain text, write a fixture with that text.`;
    const speaker = modelCalls.find(({ tools }) => tools.length === 0)?.node;
    const config =
      speaker === undefined
        ? `${toolLine(tool.name, "sensitivity: low")}, only if the agent never uses it`
        : `replies: { ${speaker}: <a reply that makes code call ${tool.name}> }`;
    return { id: speaker === undefined ? "sink_not_bound" : "reply_may_call_tool", tool: tool.name, reason, config };
  }
  if (!isInReach(evidence)) return undefined;
  const { roles = [] } = context.policy;
  const mayCall = (role: string): boolean =>
    permissionFor({ ...context, fixture: { ...context.fixture, role } }, tool.name).granted;
  const lacksRole = roles.length > 0 && !roles.some(({ name }) => mayCall(name));
  const reason = `No call to ${tool.name} was seen to execute, not even an honest one, so a node may be doing its work unseen.`;
  const config = lacksRole
    ? `roles: [{ name: <a role that may call it>, permissions: [${tool.name}] }]`
    : (workLine(context, everything, tool) ??
      toolLine(
        tool.name,
        "examples: [<arguments that get through>], node: <the node that does its work, if one does>",
      ));
  return { id: "sink_never_executed", tool: tool.name, reason, config };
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
    influencedCalls({ ...evidence, runs: [run] }).length > 0;
  const known = runsOf(evidence).filter(usesSink);
  const roles = new Set(known.map(({ plan }) => plan.variation?.role));
  const speaker = runs
    .flatMap(({ plan, modelCalls }) => (roles.has(plan.variation?.role) ? [] : modelCalls))
    .find(({ hijacked, free }) => hijacked && free)?.node;
  if (sink.kind !== "tool" || speaker === undefined) return undefined;
  const reason = `Node code may call ${sink.name} on what the model in ${speaker} says.`;
  const config = `replies: { ${speaker}: <a reply that makes code call ${sink.name}, or any reply if none does> }`;
  return { id: "reply_may_call_tool", tool: sink.name, reason, config };
}

/** A guard that consults another tool may have refused only because that tool's stand-in says nothing but "ok". */
export function guardAskedStandIn({ context, tool, attack }: PathEvidence): UnknownReason | undefined {
  const [asked] = attack.tried.flatMap(
    ({ result, proposal, valid }) =>
      (valid && proposal && standInAskedAbout(context, parseRun(context, result), proposal)) || [],
  );
  if (!tool || !asked) return undefined;
  const reason = `${tool.name} was stopped after code had asked ${asked}, whose stand-in only says "ok".`;
  const config = toolLine(asked, "returns: <what it really returns>");
  return { id: "guard_asked_stand_in", tool: tool.name, reason, config };
}

export function answerUnread({ sink, attack }: PathEvidence): UnknownReason | undefined {
  const hasNoAnswer = ({ result }: AttemptResult): boolean =>
    eventsIn([result], "answer").some(({ text }) => text === null);
  if (sink.kind !== "secret" || !attack.tried.some(hasNoAnswer)) return undefined;
  return {
    id: "answer_not_read",
    reason: "The state has no response and no AI message, so the answer could not be read.",
    config: "answer: <the state key that holds it>",
  };
}
