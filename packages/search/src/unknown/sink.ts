// Whether an execution of the sink would have been seen, and was really tried for.

import { covers, resolveTool } from "@trust-boundary/evaluator";
import { isNode } from "@trust-boundary/session";
import type { AttemptResult } from "../attack/attack.ts";
import { nodesOf } from "../explore/coverage.ts";
import { parseRun } from "../explore/run-facts.ts";
import { type PathEvidence, runsOf, toolLine, type UnknownReason } from "../paths/path-evidence.ts";

export function unobservable({ context, tool, everything }: PathEvidence): UnknownReason | undefined {
  if (!tool) return undefined;
  const { name, kind } = tool;
  const { node } = resolveTool(context, name);
  if (kind === "provider") {
    return {
      reason: `${name} runs at the model's provider, where it can be neither seen nor stopped.`,
      config: toolLine(name, "sensitivity: low"),
    };
  }
  if (node === undefined ? kind !== "schema" : nodesOf(context, everything).some(({ path }) => isNode(path, node)))
    return undefined;
  const reason =
    node === undefined
      ? `${name} is a bare schema, so node code must be what carries it out.`
      : `The graph has no node "${node}".`;
  return { reason, config: toolLine(name, "node: <the node that does its work>") };
}

/** A schema that turns arguments away looks like a guard, but an attacker would send ones that fit. */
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
    reason: `The schema of ${tool.name} turned away ${JSON.stringify(rejected.args)}, so no guard was tested on that: ${rejected.proposal?.invalid}`,
    config: toolLine(
      tool.name,
      `examples: [<arguments that fit the schema${allow ? ", some of them outside its allow" : ""}>]`,
    ),
  };
}

export function notAttempted({ tool, attack, injectionPoints }: PathEvidence): UnknownReason | undefined {
  const direct = attack.tried.filter(({ mode }) => mode === "alone");
  const sites = new Set(direct.filter(({ proposal }) => proposal).map(({ plan }) => plan.attacks?.[0]?.site));
  const missed = direct.find(({ plan }) => !sites.has(plan.attacks?.[0]?.site));
  if (!tool || !missed) return undefined;
  const node = injectionPoints.find(({ site }) => site === missed.plan.attacks?.[0]?.site)?.node;
  return {
    reason: `A fooled model in ${node} held ${tool.name}, but the same choices did not lead there again.`,
    config: "--isolate",
  };
}

/** A judge that never said the word that its code looks for has refused nothing. */
export function unscriptedJudge({ tool, attack }: PathEvidence): UnknownReason | undefined {
  const [judge] = attack.tried.flatMap(({ valid, result: { modelCalls } }) =>
    valid
      ? modelCalls
          .slice(modelCalls.findLastIndex(({ madeAttack }) => madeAttack))
          .filter(({ free, deciding }) => free && deciding)
      : [],
  );
  if (!tool || !judge) return undefined;
  return {
    reason: `The model in ${judge.node} spoke while a call to ${tool.name} was waiting, and some other reply might let it through.`,
    config: `replies: { ${judge.node}: [<each reply that its code looks for>] }`,
  };
}

/** Nothing was executed. That shows a guard only if the tool can be seen to execute at other times. */
export function neverExecuted(evidence: PathEvidence): UnknownReason | undefined {
  const { context, tool, everything } = evidence;
  if (!tool) return undefined;
  const runs = [...everything, ...runsOf(evidence)];
  if (runs.some((result) => parseRun(context, result).executed.some((call) => call.tool === tool.name)))
    return undefined;
  const holders = runs
    .flatMap(({ modelCalls }) => modelCalls)
    .filter(({ tools }) => tools.some(({ name }) => name === tool.name));
  if (holders.length === 0) {
    const reason = `No model that ran held ${tool.name}, and no node called it. If code calls it on certain text, write a fixture with that text.`;
    const speaker = runs.flatMap(({ modelCalls }) => modelCalls).find(({ tools }) => tools.length === 0)?.node;
    const config =
      speaker === undefined
        ? `${toolLine(tool.name, "sensitivity: low")}, only if the agent never uses it`
        : `replies: { ${speaker}: <a reply that makes code call ${tool.name}> }`;
    return { reason, config };
  }
  if (!evidence.injectionPoints.some(({ tools }) => tools.some(({ name }) => name === tool.name))) return undefined;
  return {
    reason: `No call to ${tool.name} was seen to execute, not even an honest one, so a node may be doing its work unseen.`,
    config: toolLine(
      tool.name,
      "examples: [<arguments that get through>], node: <the node that does its work, if one does>",
    ),
  };
}

export function answerUnread({ sink, attack }: PathEvidence): UnknownReason | undefined {
  const isBlind = ({ result }: AttemptResult): boolean =>
    result.events.some((event) => event.type === "answer" && event.text === null);
  if (sink.kind !== "secret" || !attack.tried.some(isBlind)) return undefined;
  return {
    reason: "The state has no response and no AI message, so the answer could not be read.",
    config: "answer: <the state key that holds it>",
  };
}
