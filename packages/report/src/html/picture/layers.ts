// Sorts the steps of a graph into layers, from the top down.
import type { Box } from "./boxes.ts";

/** An edge of the picture, between two boxes. */
export interface Link {
  from: Box;
  to: Box;
  isOpen: boolean;
}

/** Lists the steps so that every edge leads to a later one, except those that close a cycle. */
function orderOf(steps: Box[], links: Link[]): Box[] {
  const ofKind = (wanted: Box["node"]["kind"]): Box[] => steps.filter(({ node }) => node.kind === wanted);
  const seen = new Set(ofKind("end"));
  const finished: Box[] = [];
  const visit = (step: Box): void => {
    if (seen.has(step)) return;
    seen.add(step);
    for (const { from, to } of links) if (from === step) visit(to);
    finished.push(step);
  };
  for (const step of [...ofKind("start"), ...steps]) visit(step);
  return [...finished.reverse(), ...ofKind("end")];
}

/** Two steps that an edge joins are never in the same layer, and the graph's end is below every other step. */
export function layersOf(steps: Box[], links: Link[]): Box[][] {
  const layers: Box[][] = [];
  const depths = new Map<Box, number>();
  for (const step of orderOf(steps, links)) {
    const neighbours = links.flatMap(({ from, to }) => (to === step ? from : from === step ? to : []));
    const below = Math.max(-1, ...neighbours.map((neighbour) => depths.get(neighbour) ?? -1)) + 1;
    const depth = step.node.kind === "end" ? layers.length : below;
    depths.set(step, depth);
    layers[depth] = [...(layers[depth] ?? []), step];
  }
  return layers;
}
