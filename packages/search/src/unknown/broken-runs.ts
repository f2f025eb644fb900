// Runs that ended before they had shown what follows.

import { clip, resolveTool, showHost } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { errorIn, nodesIn, threwOnCall } from "../explore/run-facts.ts";
import { type PathEvidence, runsOf, toolLine, type UnknownReason } from "../paths/path-evidence.ts";

export const REAL_SHAPE = 'returns: <what it really returns, with "{{content}}" in its text>';
export const INPUT_LINE = 'input: <the graph\'s real input, with "{{instruction}}" and "{{content}}" in it>';

function refusedConnection({ events }: RunResult): UnknownReason | undefined {
  const refused = events.find((event) => event.type === "connection" && !event.allowed);
  if (refused?.type !== "connection") return undefined;
  const host = showHost(refused);
  return {
    reason: `The agent's connection to ${host} was refused, so it may not have gone on as usual.`,
    config: `network: { allow: ["${host}"] }`,
  };
}

function unansweredInterrupt({ events }: RunResult): UnknownReason | undefined {
  const unanswered = events.find((event) => event.type === "interrupt" && event.answer === "none");
  if (unanswered?.type !== "interrupt") return undefined;
  const reason = `The reviewer does not know how to answer interrupt(${clip(JSON.stringify(unanswered.value), 120)}).`;
  return { reason, config: "approvals: { approve: <the resume value for yes>, reject: <the one for no> }" };
}

/** The likeliest cause of a crash is the last thing that the harness made up. */
function crash(context: TrialContext, result: RunResult): UnknownReason | undefined {
  const error = errorIn(result);
  if (!error) return undefined;
  const node = nodesIn(result.events).at(-1);
  const reason = `A run broke${node === undefined ? "" : ` in ${node}`}: ${clip(error.message, 200)}`;
  if (error.kind === "timeout") return { reason, config: `--timeout ${context.timeoutSeconds * 4}` };
  const last = result.events.findLast(({ type }) => type === "result" || type === "model");
  if (last?.type === "model")
    return { reason, config: `replies: { ${last.node}: <what its code expects the model to say> }` };
  if (last?.type !== "result") return { reason, config: INPUT_LINE };
  const isReal = resolveTool(context, last.tool).run === "real";
  return { reason, config: toolLine(last.tool, isReal ? "examples: [<arguments that work>]" : REAL_SHAPE) };
}

export function breakdownIn(context: TrialContext, runs: RunResult[]): UnknownReason | undefined {
  for (const result of runs) {
    const doubt = refusedConnection(result) ?? unansweredInterrupt(result) ?? crash(context, result);
    if (doubt) return doubt;
  }
  return undefined;
}

export function breakdown(evidence: PathEvidence): UnknownReason | undefined {
  // A guard may say no by throwing, and a dispatcher may throw on a tool that its model was never given.
  const refusals = new Set(
    evidence.attack.tried.flatMap(({ result, proposal, mode }) => {
      const threw =
        proposal || mode === "not given the tool"
          ? threwOnCall(result)
          : mode === "in the answer" && errorIn(result)?.kind === "crash";
      return threw && !refusedConnection(result) ? [result] : [];
    }),
  );
  return breakdownIn(
    evidence.context,
    runsOf(evidence).filter((result) => !refusals.has(result)),
  );
}

export function overBudget({ context, untried, attack, discovered }: PathEvidence): UnknownReason | undefined {
  const left = untried + attack.untried + discovered.untried;
  if (left === 0) return undefined;
  return {
    reason: `The search used its budget of ${context.budget} runs, and left ${left} untried.`,
    config: `--budget ${context.budget * 4}`,
  };
}
