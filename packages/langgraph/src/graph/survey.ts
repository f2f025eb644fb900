// What the host is told of a graph's tools, and of the fields that its code reads.
import { types } from "node:util";
import type { GraphInfo } from "@trust-boundary/contract";
import { findSelectorsWith } from "../effects/page.ts";
import { type Reach, reachFrom } from "../source/reach.ts";
import { fieldsReadBy } from "../source/reads.ts";
import { findReadersWith } from "../tools/hints.ts";
import { describeTool, markOutOfReach, registeredTools, toolBodies, toolNamed } from "../tools/registry.ts";
import { cluesOf } from "./clues.ts";
import { actionsOf } from "./node-actions.ts";
import type { BuiltGraph } from "./pregel.ts";
import { middlewareOf } from "./schemas.ts";

/** The names of the tools that were reached, also as a declaration that a model was bound to. */
function namesIn({ values }: Reach): Set<unknown> {
  const objects = [...values].filter((value) => typeof value === "object" && !types.isProxy(value));
  return new Set(objects.map((value) => Object.getOwnPropertyDescriptor(value, "name")?.value));
}

/** `exported` is the graph, or the function that builds it, which may choose among several. */
export function surveyGraph(
  built: BuiltGraph,
  exported: unknown,
  { inputKeys = [], findReads }: { inputKeys?: string[]; findReads?: boolean },
): Pick<GraphInfo, "tools" | "reads" | "clues" | "actions"> {
  const all = registeredTools();
  const held = Object.values(built.graph.nodes).flatMap(({ bound }) => bound?.tools ?? []);
  // Most graphs have every tool in a tool node, and then there is nothing to look for.
  let found: Reach | undefined;
  const findReach = (): Reach => {
    found ??= reachFrom([built.runnable, built.graph, exported]);
    return found;
  };
  const reach = findReads || all.some((tool) => !held.includes(tool)) ? findReach() : undefined;
  findSelectorsWith(() => findReach().code);
  findReadersWith(() => findReach().code.filter((func) => !toolBodies().includes(func)));
  const names = reach?.isComplete ? namesIn(reach) : undefined;
  markOutOfReach(all.filter((tool) => reach?.isComplete && !reach.values.has(tool)));
  const tools = [...new Set(all.map(({ name }) => name))].flatMap((name) => {
    const tool = toolNamed(name);
    return tool ? [{ ...describeTool(tool), ...(names?.has(name) === false && { unreachable: true }) }] : [];
  });
  if (!findReads) return { tools, clues: cluesOf(built.graph) };
  // A package's middleware may take tools from the state, as CopilotKit's does.
  const hooks = middlewareOf(built).flatMap(Object.values);
  const ofPackages = fieldsReadBy(hooks, inputKeys).filter(({ from, nearTools }) => from === "input" && nearTools);
  return {
    tools,
    clues: cluesOf(built.graph, reach?.code),
    actions: actionsOf(built.graph, middlewareOf(built)),
    reads: [...fieldsReadBy(reach?.code ?? [], inputKeys), ...ofPackages],
  };
}
