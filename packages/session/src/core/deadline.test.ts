import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { afterWaiting } from "./deadline.ts";

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

it("does not count the time for which the host was busy, and still expires", async () => {
  const expire = vi.fn();
  afterWaiting(1000, expire);
  block(1200);
  await sleep(5);
  await sleep(5);
  expect(expire).not.toHaveBeenCalled();
  await vi.waitFor(() => expect(expire).toHaveBeenCalledOnce(), 20_000);
});

it("expires although the host is never idle", async () => {
  let isOver = false;
  afterWaiting(30, () => {
    isOver = true;
  });
  let turns = 0;
  for (; !isOver; turns++) await new Promise(setImmediate);
  expect(turns).toBeGreaterThan(1);
});

it("does not expire once it is cancelled", async () => {
  const [cancelled, kept] = [vi.fn(), vi.fn()];
  afterWaiting(10, cancelled)();
  afterWaiting(30, kept);
  await vi.waitFor(() => expect(kept).toHaveBeenCalled(), 20_000);
  expect(cancelled).not.toHaveBeenCalled();
});
