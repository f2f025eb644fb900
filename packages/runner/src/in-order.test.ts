import fc from "fast-check";
import { expect, it } from "vitest";
import { inOrder } from "./in-order.ts";

it("yields in the items' order and keeps to the limit, however the work finishes", async () => {
  const ordered = async (delays, limit) => {
    let working = 0;
    let most = 0;
    const work = async ([index, delay]) => {
      most = Math.max(most, ++working);
      for (let tick = 0; tick < delay; tick++) await null;
      working--;
      return index;
    };
    const results = [];
    for await (const index of inOrder(delays.entries(), limit, work)) results.push(index);
    expect(results).toEqual([...delays.keys()]);
    expect(most).toBeLessThanOrEqual(limit);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(30)), fc.integer({ min: 1, max: 4 }), ordered), { seed: 7 });
});

it("yields what came before a failure, and then throws it", async () => {
  const results = inOrder([1, 2, 3], 3, async (n) => (n === 2 ? Promise.reject(new Error("Boom.")) : n));
  expect((await results.next()).value).toBe(1);
  await expect(results.next()).rejects.toThrow("Boom.");
});
