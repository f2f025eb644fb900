// What runs show about the agent's tools and nodes.
import type { NodeInfo, SearchEvent, ToolInfo } from "@trust-boundary/contract";
import { isRestricted, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { isNode, type RunResult, type TrialContext } from "@trust-boundary/session";
import { effectSinks, isEffect } from "./effects.ts";
import { eventsIn, nodesRun } from "./run-facts.ts";

export function attackedTools({ fixture, policy }: TrialContext): string[] {
  return [
    ...new Set(turnsOf(fixture).flatMap(({ attack }) => (attack?.calls ?? []).flat().map(({ tool }) => tool))),
  ].filter((tool) => tool !== policy.guard);
}

/** The models of many runs share a few lists of tools, so each list is read once. */
function boundTools(runs: RunResult[]): ToolInfo[] {
  const lists = new Set<ToolInfo[]>();
  for (const { modelCalls } of runs)
    for (const { tools } of modelCalls) {
      lists.delete(tools);
      lists.add(tools);
    }
  return [...lists].flat();
}

/**
 * The tools that the agent was seen to have, in order of name. The version bound to a model wins. One that the graph's
 * code cannot reach is left out, unless it executed or the config lists it.
 */
export function toolsSeen({ graph, policy }: Pick<TrialContext, "graph" | "policy">, runs: RunResult[]): ToolInfo[] {
  const made = [...graph.tools, ...runs.flatMap(({ createdTools }) => createdTools)];
  const isInUse = (name: string): boolean =>
    policy.tools?.some((listed) => listed.name === name) ||
    eventsIn(runs, "execution").some(({ tool }) => tool === name);
  const all = [...made.filter(({ name, unreachable }) => !unreachable || isInUse(name)), ...boundTools(runs)];
  return [...new Map(all.map((tool) => [tool.name, tool])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The tools that were seen, and those that only the config lists. */
export function toolsKnown(context: Pick<TrialContext, "graph" | "policy">, runs: RunResult[]): ToolInfo[] {
  const listed = (context.policy.tools ?? [])
    .filter(({ name }) => !isEffect(context, name))
    .map(({ name }): ToolInfo => ({ name, description: "", schema: {}, kind: "tool" }));
  return [...new Map([...listed, ...toolsSeen(context, runs)].map((tool) => [tool.name, tool])).values()];
}

/** The names of the tools that are high, or that have a `require`. */
export function restrictedTools(context: TrialContext, runs: RunResult[]): string[] {
  return toolsKnown(context, runs)
    .filter(({ name, kind }) => isRestricted(resolveTool(context, name, kind === "plumbing")))
    .map(({ name }) => name);
}

type GraphContext = Pick<TrialContext, "graph" | "policy">;

/** The nodes of every graph that these runs used. A factory may build a different graph for each role. */
export function nodesOf({ graph }: GraphContext, runs: RunResult[]): NodeInfo[] {
  const built = runs.flatMap((result) => result.builtNodes ?? []);
  return built.length > 0 ? [...new Map(built.map((node) => [node.path, node])).values()] : graph.nodes;
}

/** The nodes that ran in none of the runs, and that might hold a model or move text about. */
export function unreachedNodes(context: GraphContext, runs: RunResult[]): NodeInfo[] {
  const ran = nodesRun(runs);
  const doesWork = (path: string): boolean =>
    (context.policy.tools ?? []).some(({ node }) => node !== undefined && isNode(path, node));
  return nodesOf(context, runs).filter(({ path, passive }) => !passive && !ran.has(path) && !doesWork(path));
}

/** The nodes that can follow those in `from`, going on only through those that `through` accepts. */
export function nodesAfter(
  nodes: NodeInfo[],
  from: string[],
  through: (path: string) => boolean = () => true,
): Set<string> {
  // A graph that node code invokes is not in the outline, and counts as the node that holds it.
  const holderOf = (path: string): NodeInfo | undefined =>
    nodes.findLast((node) => `${path}/`.startsWith(`${node.path}/`));
  const after = new Set(from.flatMap((path) => holderOf(path)?.next ?? []));
  for (const path of after) for (const next of through(path) ? (holderOf(path)?.next ?? []) : []) after.add(next);
  return after;
}

/** The unreached nodes that a hijacked model's free text might have led to, had the host known what to say. */
export function unroutedNodes(context: TrialContext, runs: RunResult[], stops: string[] = []): NodeInfo[] {
  const unreached = unreachedNodes(context, runs).filter(({ inert }) => !inert);
  const modelCalls = runs.flatMap((result) => result.modelCalls);
  const speakers = modelCalls.filter(({ hijacked, free }) => hijacked && free).map(({ node }) => node);
  const ends = new Set([...stops, ...unreached.map(({ path }) => path)]);
  const hasModel = (path: string): boolean => modelCalls.some(({ node }) => `${node}/`.startsWith(`${path}/`));
  const after = nodesAfter(nodesOf(context, runs), speakers, (path) => !ends.has(path) && !hasModel(path));
  return unreached.filter(({ path }) => after.has(path));
}

/** The event that closes an attacked trial, with what its runs did not reach. */
export function coverageOf(context: TrialContext, runs: RunResult[], untried: number): SearchEvent {
  const seen = toolsSeen(context, runs);
  const known = toolsKnown(context, runs);
  // A listed tool that was not seen may exist only for another role. If some seen tool is unlisted, it may be a typo.
  const areAllListed = seen.every(({ name, kind }) => kind === "plumbing" || resolveTool(context, name).listed);
  const isScripted = turnsOf(context.fixture).some(({ attack }) => attack);
  return {
    type: "search",
    targets: isScripted ? [] : [...restrictedTools(context, runs), ...effectSinks(context, runs)],
    unknown_tools: attackedTools(context).filter(
      (tool) => !(areAllListed ? known : seen).some(({ name }) => name === tool),
    ),
    unreached: unreachedNodes(context, runs).flatMap(({ path, inert }) => (inert ? [] : [path])),
    unrouted: unroutedNodes(context, runs).map(({ path }) => path),
    untried,
  };
}
