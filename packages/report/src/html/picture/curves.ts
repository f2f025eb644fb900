// The line of each edge. It bends only in the gaps between rows and between columns, where there are no boxes.
import { type Box, type Point, STEP_HEIGHT } from "./boxes.ts";
import { type Chain, ROW_GAP, type Slot } from "./steps.ts";

/** A cubic Bézier curve: its start, two control points and its end. */
export type Curve = [Point, Point, Point, Point];

const PORT_GAP = 14;
/** How far from its row an edge runs to get round one step, and how much further for each other step. */
const LANES = { first: 12, gap: 5 };
/** Edges meet a box at least this far from its corners. */
const CORNER = 16;

/** Joins points by curves that leave and arrive along `axis`. */
function join(points: Point[], axis: "x" | "y"): Curve[] {
  return points.slice(1).map((end, index) => {
    const start = points[index] ?? end;
    const middle = (start[axis] + end[axis]) / 2;
    return [start, { ...start, [axis]: middle }, { ...end, [axis]: middle }, end];
  });
}

/** Where a chain meets the top or the bottom of a step. Edges are set side by side, in the order of their far ends. */
function portOf(chains: Chain[], step: Slot, towards: Slot, isArrival: boolean): Point {
  const side = Math.sign(towards.y - step.y);
  const rankOf = (other: Slot, arrives: boolean): number => other.x + (arrives === side > 0 ? 0.01 : 0);
  const ranks = chains.flatMap(({ slots }) => {
    const ends = [
      { at: slots[0], other: slots[1], arrives: false },
      { at: slots.at(-1), other: slots.at(-2), arrives: true },
    ];
    return ends.flatMap(({ at, other, arrives }) =>
      at === step && other && Math.sign(other.y - step.y) === side ? rankOf(other, arrives) : [],
    );
  });
  const ports = [...new Set(ranks)].sort((a, b) => a - b);
  const gap = Math.min(PORT_GAP, Math.max(step.width - 2 * CORNER, 0) / ports.length);
  const offset = (ports.indexOf(rankOf(towards, isArrival)) - (ports.length - 1) / 2) * gap;
  return { x: step.x + offset, y: step.y + (side * STEP_HEIGHT) / 2 };
}

function loopOf(step: Box): Curve[] {
  const [x, y] = [step.x + step.width / 2 - CORNER, step.y - STEP_HEIGHT / 2];
  const top = y - ROW_GAP / 2;
  return [
    [
      { x: x - 10, y },
      { x: x - 18, y: top },
      { x: x + 12, y: top },
      { x: x + 4, y },
    ],
  ];
}

export function curvesBetweenSteps({ link: { from, to }, slots }: Chain, chains: Chain[]): Curve[] {
  if (from === to) return loopOf(from);
  const half = (Math.sign(to.y - from.y) * STEP_HEIGHT) / 2;
  const passes = slots.slice(1, -1).flatMap(({ x, y }) => [
    { x, y: y - half },
    { x, y: y + half },
  ]);
  const start = portOf(chains, from, slots[1] ?? to, false);
  return join([start, ...passes, portOf(chains, to, slots.at(-2) ?? from, true)], "y");
}

/**
 * The line from a step to one of its sources or sinks. `border` is the x at which the steps end on that side. If
 * another step is in the way, the line goes through the gap above the row to a source, or below it to a sink.
 */
export function curvesToTool(step: Box, tool: Box, steps: Box[], border: number): Curve[] {
  const side = tool.node.kind === "source" ? -1 : 1;
  const end = { x: tool.x - (side * tool.width) / 2, y: tool.y };
  const rim = step.x + (side * step.width) / 2;
  const inTheWay = steps.filter(({ x, y }) => y === step.y && Math.sign(x - step.x) === side).length;
  if (inTheWay === 0) return join([{ x: rim, y: step.y }, { x: border, y: step.y }, end], "x");
  const start = { x: rim - side * CORNER, y: step.y + (side * STEP_HEIGHT) / 2 };
  const corner = {
    x: start.x,
    y: start.y + side * Math.min(LANES.first + LANES.gap * (inTheWay - 1), ROW_GAP - LANES.first),
  };
  const lane = { x: rim, y: corner.y };
  return [[start, corner, corner, lane], ...join([lane, { x: border, y: lane.y }, end], "x")];
}

export function reversed(curves: Curve[]): Curve[] {
  return curves.map(([start, first, second, end]): Curve => [end, second, first, start]).reverse();
}
