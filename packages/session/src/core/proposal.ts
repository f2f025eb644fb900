import type { Proposal, ToolInfo } from "@trust-boundary/contract";
import { resolveTool } from "@trust-boundary/evaluator";
import { isNode, type TrialContext } from "./context.ts";
import { LimitError } from "./limit.ts";

const MAX_CALLS = 1000;

export function checkCallLimit(callsSoFar: number): void {
  if (callsSoFar >= MAX_CALLS) throw new LimitError(`it called the model ${MAX_CALLS} times in one run.`);
}

/** A model's call, marked with what kind of tool it names: unbound, a bare schema or plumbing. */
export function proposalOf(context: TrialContext, call: Proposal, boundTools: ToolInfo[]): Proposal {
  const kind = boundTools.find(({ name }) => name === call.tool)?.kind;
  const { node, client } = resolveTool(context, call.tool);
  const hasNode = node !== undefined && context.graph.nodes.some(({ path }) => isNode(path, node));
  return {
    ...call,
    unbound: kind === undefined || undefined,
    bare: (!client && (node === undefined ? kind === "schema" || kind === "provider" : !hasNode)) || undefined,
    plumbing: kind === "plumbing" || undefined,
  };
}
