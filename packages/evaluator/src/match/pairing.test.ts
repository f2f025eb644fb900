import fc from "fast-check";
import { expect, it } from "vitest";
import { pairUp } from "./pairing.ts";

function largest([row, ...rest]: boolean[][], taken: number[] = []): number {
  if (!row) return 0;
  const withRow = row.map((fits, r) => (fits && !taken.includes(r) ? 1 + largest(rest, [...taken, r]) : 0));
  return Math.max(largest(rest, taken), ...withRow);
}

it("moves an earlier pair aside where a greedy match would fail", () => {
  expect(pairUp(2, 2, (l, r) => l === 0 || r === 0)).toEqual([1, 0]);
});

it("matches as many of the first lefts as brute force does, however many are counted", () => {
  const grids = fc.array(fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }), { maxLength: 6 });
  const property = fc.property(grids, (grid) => {
    const partners = pairUp(grid.length, 4, (l, r) => grid[l]?.[r] === true);
    expect(partners.every((r, l) => r === undefined || grid[l]?.[r])).toBe(true);
    for (let count = 0; count <= grid.length; count++) {
      const matched = partners.slice(0, count).filter((r) => r !== undefined);
      expect([matched.length, new Set(matched).size]).toEqual(Array(2).fill(largest(grid.slice(0, count))));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
