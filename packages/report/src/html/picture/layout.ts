// Lays out the picture of an agent's graph, in three columns: its sources, its steps and its sinks.
//
// 1. The steps are sorted into layers, so that edges lead down unless they close a cycle (layers.ts).
// 2. Each layer is a row, whose steps are moved towards their neighbours in the rows above and below (steps.ts).
// 3. Each source and sink is put level with its steps, or as near as the others leave room for.
// 4. Edges are drawn through the gaps, so none passes behind a box (curves.ts).
//
// It is a pure function, and measures text by counting characters, so a picture is the same in every browser.
import type { Picture } from "../scan-data.ts";
import { type Box, boxOf } from "./boxes.ts";
import { type Curve, curvesBetweenSteps, curvesToTool, reversed } from "./curves.ts";
import type { Link } from "./layers.ts";
import { meanOf, spread } from "./spread.ts";
import { placeSteps } from "./steps.ts";

const COLUMN_GAP = 90;
const TOOL_GAP = 8;
const MARGIN = 20;

export interface Line extends Link {
  curves: Curve[];
}

export interface Layout {
  /** One for each node, in the same order. */
  boxes: Box[];
  /** The open routes come last, so that they are drawn on top. */
  lines: Line[];
  bounds: { left: number; top: number; width: number; height: number };
}

function isStep({ node }: Box): boolean {
  return node.kind !== "source" && node.kind !== "sink";
}

/** Stacks sources or sinks in a column of one width, beyond `border` on the given side. */
function placeTools(tools: Box[], links: Link[], border: number, side: -1 | 1): void {
  const width = Math.max(0, ...tools.map((tool) => tool.width));
  const wishes = tools.map((tool) => {
    const levels = links.flatMap(({ from, to }) => (from === tool ? to.y : to === tool ? from.y : []));
    return { tool, size: tool.height, wanted: meanOf(levels, Number.NaN) };
  });
  // A tool that no step uses goes below the rest.
  const lowest = Math.max(0, ...wishes.map(({ wanted }) => wanted || 0));
  const unused = wishes.filter(({ wanted }) => Number.isNaN(wanted));
  const used = wishes.filter((wish) => !unused.includes(wish)).sort((a, b) => a.wanted - b.wanted);
  const ordered = [...used, ...unused.map((wish) => ({ ...wish, wanted: lowest }))];
  const centres = spread(ordered, TOOL_GAP);
  for (const [index, { tool }] of ordered.entries())
    Object.assign(tool, { width, x: border + side * (COLUMN_GAP + width / 2), y: centres[index] });
}

function boundsOf(boxes: Box[], lines: Line[]): Layout["bounds"] {
  const corners = boxes.flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((half) => ({ x: x + half * width, y: y + half * height })),
  );
  const points = [...corners, ...lines.flatMap(({ curves }) => curves.flat())];
  const extentOf = (axis: "x" | "y"): [start: number, length: number] => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    const start = Math.floor(values[0] ?? 0) - MARGIN;
    return [start, Math.ceil(values.at(-1) ?? 0) + MARGIN - start];
  };
  const [[left, width], [top, height]] = [extentOf("x"), extentOf("y")];
  return { left, top, width, height };
}

export function layOut({ nodes, edges }: Picture): Layout {
  const boxes = nodes.map(boxOf);
  const links = edges.flatMap(({ from: start, to: end, isOpen = false }): Link[] => {
    const [from, to] = [boxes[start], boxes[end]];
    return from && to ? [{ from, to, isOpen }] : [];
  });
  const steps = boxes.filter(isStep);
  const inward = links.filter(({ from, to }) => from.node.kind === "source" && isStep(to));
  const outward = links.filter(({ from, to }) => isStep(from) && to.node.kind === "sink");
  const chains = placeSteps(
    steps,
    links.filter(({ from, to }) => isStep(from) && isStep(to)),
  );

  const slots = [...new Set([...steps, ...chains.flatMap((chain) => chain.slots)])];
  const left = Math.min(0, ...slots.map(({ x, width }) => x - width / 2));
  const right = Math.max(0, ...slots.map(({ x, width }) => x + width / 2));
  placeTools(
    boxes.filter(({ node }) => node.kind === "source"),
    inward,
    left,
    -1,
  );
  placeTools(
    boxes.filter(({ node }) => node.kind === "sink"),
    outward,
    right,
    1,
  );

  const lines = [
    ...chains.map((chain) => ({ ...chain.link, curves: curvesBetweenSteps(chain, chains) })),
    ...inward.map((link) => ({ ...link, curves: reversed(curvesToTool(link.to, link.from, steps, left)) })),
    ...outward.map((link) => ({ ...link, curves: curvesToTool(link.from, link.to, steps, right) })),
  ].sort((a, b) => Number(a.isOpen) - Number(b.isOpen));
  return { boxes, lines, bounds: boundsOf(boxes, lines) };
}
