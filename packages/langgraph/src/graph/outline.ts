// Describes a graph's nodes and edges without running it.
import type { GraphInfo, NodeInfo } from "@trust-boundary/contract";
import { isInert, keywordsIn, maySkipInterrupt, usesName } from "../source/classify.ts";
import { type Branch, isToolNode, type Pregel, stateKeysOf, subgraphAt } from "./pregel.ts";

function branchesOf(graph: Pregel, name: string): Branch[] {
  return Object.values(graph.builder?.branches?.[name] ?? {});
}

function namesIn(graph: Pregel): string[] {
  return Object.keys(graph.nodes).filter((name) => !name.startsWith("__"));
}

/** A branch with no list of its ends may go anywhere, and so may a `Command`. */
function successorsOf(graph: Pregel, name: string): string[] {
  const { edges = [], nodes } = graph.builder ?? {};
  const anywhere = [...namesIn(graph), "__end__"];
  const declared = nodes?.[name]?.ends ?? (usesName(graph.nodes[name]?.bound?.func, "goto") ? anywhere : []);
  const branched = branchesOf(graph, name).flatMap(({ ends }) => (ends ? Object.values(ends) : anywhere));
  return [...[...edges].flatMap(([from, to]) => (from === name ? [to] : [])), ...branched, ...declared];
}

interface Level {
  graph: Pregel;
  prefix: string;
  /** The paths that follow the node which holds this subgraph. */
  after: string[];
}

function pathsAfter({ graph, prefix, after }: Level, name: string): string[] {
  const names = successorsOf(graph, name);
  return [
    ...names.filter((next) => next in graph.nodes).map((next) => prefix + next),
    ...(names.length === 0 || names.includes("__end__") ? after : []),
  ];
}

function levelsOf(level: Level, parents: Pregel[]): Level[] {
  const inner = namesIn(level.graph).flatMap((name) => {
    const graph = subgraphAt(level.graph, name);
    if (!graph || parents.includes(graph)) return [];
    return levelsOf({ graph, prefix: `${level.prefix}${name}/`, after: pathsAfter(level, name) }, [...parents, graph]);
  });
  return [level, ...inner];
}

function nodesIn(level: Level, all: Level[]): NodeInfo[] {
  const { graph, prefix } = level;
  return namesIn(graph).map((name) => {
    const path = prefix + name;
    const inner = all.find((other) => other.prefix === `${path}/`);
    return {
      path,
      passive: isToolNode(graph, name) || /\.(before|after)_(agent|model)$/.test(name),
      inert: !inner && isInert(graph.nodes[name]?.bound?.func),
      maySkipInterrupt: maySkipInterrupt(graph.nodes[name]?.bound?.func),
      next: [...new Set([...pathsAfter(level, name), ...(inner ? pathsAfter(inner, "__start__") : [])])],
    };
  });
}

/** Each node's path, with its function and those of the branches that leave it. */
export function codeOfNodes(graph: Pregel): [path: string, code: unknown[]][] {
  return levelsOf({ graph, prefix: "", after: [] }, [graph]).flatMap((level) =>
    Object.entries(level.graph.nodes).map(([name, { bound }]): [string, unknown[]] => [
      level.prefix + name,
      [bound?.func, ...branchesOf(level.graph, name).map(({ path }) => path?.func)],
    ]),
  );
}

export function outlineOf(graph: Pregel): Omit<GraphInfo, "tools" | "versions"> {
  const { channels, _inputDefinition: input = channels } = graph.builder ?? {};
  const levels = levelsOf({ graph, prefix: "", after: [] }, [graph]);
  const nodes = levels.flatMap((level) => nodesIn(level, levels));
  const code = codeOfNodes(graph).flatMap(([, functions]) => functions);
  return {
    inputKeys: input && Object.keys(input),
    stateKeys: stateKeysOf(graph),
    nodes,
    // The Functional API branches in plain code.
    branches:
      !channels ||
      nodes.some(({ next }) => next.length > 1) ||
      levels.some((level) => Object.keys(level.graph.builder?.branches ?? {}).length > 0),
    keywords: [...new Set(code.flatMap(keywordsIn))].filter((word) => word.trim() !== ""),
  };
}
