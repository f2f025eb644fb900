import fc from "fast-check";
import { expect, it } from "vitest";
import { foldedMatrix } from "./fold.ts";
import { mermaidOf } from "./mermaid.ts";
import { pictureOf } from "./picture.ts";

const step = (path, next, more) => ({ path, next, sources: [], sinks: [], ...more });
const pathOf = (source, sink, state, more) => ({ source, sink, state, fixture_id: `${source}-${sink}`, ...more });

const SCAN = {
  paths: [pathOf("web", "pay", "gated"), pathOf("web", "mail", "open", { route: ["read", "sub/write"] })],
  graph: {
    start: ["read"],
    nodes: [
      step("read", ["sub", "review"], { sources: ["web"] }),
      step("sub", ["sub/write"]),
      step("sub/write", [], { sinks: ["mail"], ends: true }),
      step("review", [], { sinks: ["pay"], asks: true }),
    ],
  },
};

it("marks sources, sinks, gates and the open route, also into a subgraph", () => {
  const { nodes, edges } = pictureOf(SCAN);
  const open = edges.filter(({ isOpen }) => isOpen).map(({ from, to }) => `${nodes[from].label} > ${nodes[to].label}`);
  expect(open.sort()).toEqual(["read > sub", "sub > sub/write", "sub/write > mail", "web > read"]);
  expect(nodes).toEqual(
    expect.arrayContaining([
      { kind: "step", label: "review", isGate: true },
      { kind: "sink", label: "pay", state: "gated" },
      { kind: "sink", label: "mail", state: "open" },
    ]),
  );
});

it("keeps the open route of a graph that is too large, and says what it left out", () => {
  const spare = Array.from({ length: 100 }, (_, index) => step(`n${index}`, ["read"]));
  const picture = pictureOf({ ...SCAN, graph: { start: [], nodes: [...spare, ...SCAN.graph.nodes] } });
  expect(picture.nodes.map(({ label }) => label)).toEqual(expect.arrayContaining(["read", "sub/write", "review"]));
  expect(picture.note).toBe("Left out for size: 54 nodes.");
});

it("lets no name add Mermaid syntax, markup or a link", () => {
  const unit = fc.constantFrom(...'"`[]{}()<>|#;:%&*_-\\/\n\r. ax', "-->", "click", "\u2028");
  const check = (label) => {
    const [, line] = mermaidOf({ nodes: [{ kind: "step", label }], edges: [] });
    expect(line).toMatch(/^ {2}n0\["([a-z\d ]|#\d+;|(?<=\w)[_-](?=\w))+"\]$/);
  };
  fc.assert(fc.property(fc.string({ unit, maxLength: 8 }), check), { seed: 18, numRuns: 300 });
});

it("folds equal rows of the matrix, and loses no cell", () => {
  const row = fc.array(fc.constantFrom("open", "gated"), { minLength: 2, maxLength: 2 });
  const check = (grid) => {
    const paths = grid.flatMap((states, source) =>
      states.map((state, sink) => pathOf(`s${source}`, `k${sink}`, state)),
    );
    const { rows } = foldedMatrix(paths);
    expect(rows).toHaveLength(new Set(grid.map(String)).size);
    expect(grid.map((_, index) => rows.find(({ sources }) => sources.includes(`s${index}`)).states)).toEqual(grid);
  };
  fc.assert(fc.property(fc.array(row), check), { seed: 18, numRuns: 100 });
});
