import fc from "fast-check";
import { expect, it } from "vitest";
import { explore } from "./explore.ts";

/** A fake `RunGraph` for a tree of choices. Each level has `counts[level]` options, and each option its own node. */
function tree(counts, { lostAt, isNew = true } = {}) {
  const made = [];
  const runGraph = async (plan) => {
    const taken = counts.map((_, level) => plan.picks[`level ${level}`] ?? 0);
    made.push(taken.join());
    return {
      plan,
      events: isNew ? [{ type: "node", node: taken.join() }] : [],
      choicePoints: counts.map((count, at) => ({ key: `level ${at}`, kind: "reply", count, at, taken: taken[at] })),
      modelCalls: [],
      comparisons: [],
      processLost: made.length === lostAt,
    };
  };
  return { made, options: { runGraph, seeds: [{ purpose: "task", picks: {} }], budget: 1000, varies: () => true } };
}

const shapes = fc.array(fc.integer({ min: 2, max: 4 }), { minLength: 1, maxLength: 3 });
const leavesOf = (counts) => counts.reduce((product, count) => product * count);

it("makes every combination of choices exactly once, while each shows something new", async () => {
  const property = fc.asyncProperty(shapes, async (counts) => {
    const { made, options } = tree(counts);
    const { untried } = await explore(options);
    expect([made.length, new Set(made).size, untried]).toEqual([leavesOf(counts), leavesOf(counts), 0]);
  });
  await fc.assert(property, { seed: 13 });
});

it("keeps to its budget, and reports runs as untried exactly when the budget cut it short", async () => {
  const property = fc.asyncProperty(shapes, fc.integer({ min: 1, max: 70 }), async (counts, budget) => {
    const { made, options } = tree(counts);
    const { untried } = await explore({ ...options, budget });
    expect([made.length, untried > 0]).toEqual([Math.min(budget, leavesOf(counts)), budget < leavesOf(counts)]);
  });
  await fc.assert(property, { seed: 13 });
});

it("tries every single choice, and only a few combinations, when runs show nothing new", async () => {
  const { made, options } = tree([6, 6, 6], { isNew: false });
  await explore(options);
  expect(made).toEqual(expect.arrayContaining(["5,0,0", "0,5,0", "0,0,5"]));
  expect(made).toHaveLength(1 + 15 + 24);
});

it("stops at a lost process, and reports what it did not try", async () => {
  const { made, options } = tree([4], { lostAt: 2 });
  expect([(await explore(options)).untried, made]).toEqual([2, ["0", "1"]]);
});

it("stops once it has found what it looks for", async () => {
  const { made, options } = tree([4]);
  await explore({ ...options, until: ({ choicePoints }) => choicePoints[0].taken === 2 });
  expect(made).toEqual(["0", "1", "2"]);
});

it("leaves alone the choices that it is told not to vary", async () => {
  const { made, options } = tree([2, 2]);
  await explore({ ...options, varies: ({ at }) => at === 1 });
  expect(made).toEqual(["0,0", "0,1"]);
});
