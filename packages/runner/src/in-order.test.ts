import fc from "fast-check";
import { expect, it } from "vitest";
import { inBatches, inOrder } from "./in-order.ts";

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

it("gives every result once, in order, in batches of no more than the size", async () => {
  const holds = async (delays, size) => {
    const work = async ([index, turns]) => {
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      return index;
    };
    const batches = [];
    for await (const batch of inBatches(delays.entries(), 8, size, work)) batches.push(batch);
    expect(batches.flat()).toEqual([...delays.keys()]);
    expect(batches.filter(({ length }) => length === 0 || length > size)).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(4)), fc.integer({ min: 1, max: 5 }), holds), { seed: 7 });
});

it.each([
  ["is still at work", () => new Promise(() => {})],
  ["has failed", () => Promise.reject(new Error("Boom."))],
])("holds no result back for one that %s, and takes none from behind it", async (_, third) => {
  const batches = inBatches([1, 2, 3, 4], 4, 10, async (n) => (n === 3 ? third() : n));
  expect((await batches.next()).value).toEqual([1, 2]);
});
