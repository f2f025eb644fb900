import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { layOut } from "./layout.ts";

const SEEDED = { seed: 7, numRuns: 100 };
const isTool = ({ kind }) => kind === "source" || kind === "sink";

/** Any graph of steps, with cycles, loops and parts that nothing reaches, and any sources and sinks on them. */
const pictures = fc
  .record({
    nodes: fc.array(
      fc.record({
        label: fc.string({ maxLength: 40, size: "max" }),
        kind: fc.constantFrom("start", "end", "step", "step", "step", "source", "sink"),
        isGate: fc.boolean(),
      }),
      { minLength: 1, maxLength: 30, size: "max" },
    ),
    edges: fc.array(fc.record({ from: fc.nat(), to: fc.nat(), isOpen: fc.boolean() }), { maxLength: 60, size: "max" }),
  })
  .map(({ nodes, edges }) => ({
    nodes,
    edges: edges
      .map((edge) => ({ ...edge, from: edge.from % nodes.length, to: edge.to % nodes.length }))
      .filter(({ from, to }) => nodes[from].kind !== "sink" && nodes[to].kind !== "source")
      .filter(({ from, to }) => !(isTool(nodes[from]) && isTool(nodes[to]))),
  }));

/** How far a point is outside a box: 0 on its outline, and negative inside it. */
const distance = (box, { x, y }) => Math.max(Math.abs(x - box.x) - box.width / 2, Math.abs(y - box.y) - box.height / 2);

function pointsOn([a, b, c, d]) {
  return [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1].map((t) => {
    const at = (axis) =>
      (1 - t) ** 3 * a[axis] + 3 * (1 - t) ** 2 * t * b[axis] + 3 * (1 - t) * t ** 2 * c[axis] + t ** 3 * d[axis];
    return { x: at("x"), y: at("y") };
  });
}

describe("the layout of a graph's picture", () => {
  it("keeps every box inside the bounds and clear of the others", () => {
    const property = fc.property(pictures, (picture) => {
      const { boxes, bounds } = layOut(picture);
      const overlaps = (a, b) => distance({ ...a, width: a.width + b.width, height: a.height + b.height }, b) <= 0;
      const isInside = ({ x, y, width, height }) =>
        x - width / 2 > bounds.left &&
        x + width / 2 < bounds.left + bounds.width &&
        y - height / 2 > bounds.top &&
        y + height / 2 < bounds.top + bounds.height;
      expect(boxes.map(({ node }) => node)).toEqual(picture.nodes);
      expect(boxes.filter((a) => !isInside(a) || boxes.some((b) => a !== b && overlaps(a, b)))).toEqual([]);
    });
    fc.assert(property, SEEDED);
  });

  it("draws every edge from one of its boxes to the other, and through no box", () => {
    const property = fc.property(pictures, (picture) => {
      const { boxes, lines } = layOut(picture);
      expect(lines).toHaveLength(picture.edges.length);
      for (const { from, to, curves } of lines) {
        const points = curves.flatMap(pointsOn);
        expect(distance(from, points[0])).toBeCloseTo(0);
        expect(distance(to, points.at(-1))).toBeCloseTo(0);
        expect(boxes.filter((box) => points.some((point) => distance(box, point) < -0.01))).toEqual([]);
      }
    });
    fc.assert(property, SEEDED);
  });

  it("runs a tool loop from the top down, with its two directions apart and its tools at the sides", () => {
    const kinds = { end: "end", tools: "step", agent: "step", start: "start", read: "source", send: "sink" };
    const nodes = Object.entries(kinds).map(([label, kind]) => ({ label, kind }));
    const edges = [
      [3, 2],
      [2, 1],
      [1, 2],
      [2, 0],
      [4, 1],
      [1, 5],
    ].map(([from, to]) => ({ from, to }));
    const { boxes, lines } = layOut({ nodes, edges });
    const [, tools, , , read, send] = boxes;
    const downwards = boxes.slice(0, 4).toSorted((a, b) => a.y - b.y);
    expect(downwards.map(({ name }) => name)).toEqual(["start", "agent", "tools", "end"]);
    expect(lines[1].curves[0][0].x).not.toBe(lines[2].curves.at(-1)[3].x);
    expect([read.x < tools.x, send.x > tools.x, read.y, send.y]).toEqual([true, true, tools.y, tools.y]);
  });

  it("names a step's subgraph in its caption, and keeps both ends of a long name", () => {
    const label = `billing/start_${"x".repeat(50)}_end`;
    const [box] = layOut({ nodes: [{ label, kind: "step", isGate: true }], edges: [] }).boxes;
    expect(box).toMatchObject({ name: expect.stringMatching(/^start_x{8}…x{9}_end$/), caption: "gate, in billing" });
  });
});
