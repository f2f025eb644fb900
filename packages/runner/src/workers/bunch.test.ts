import { afterEach, expect, it, vi } from "vitest";
import { Bunch } from "./bunch.ts";

afterEach(() => vi.useRealTimers());

it("takes each step once and in order, when the first has waited or when one cannot wait", () => {
  vi.useFakeTimers();
  const [bunch, taken] = [new Bunch(), []];
  const add = (ms, name) => bunch.add(ms, () => taken.push(name));
  add(30, "a");
  vi.advanceTimersByTime(20);
  add(30, "b");
  expect(taken).toEqual([]);
  vi.advanceTimersByTime(10);
  expect(taken).toEqual(["a", "b"]);
  add(30, "c");
  add(0, "d");
  expect([taken, vi.getTimerCount()]).toEqual([["a", "b", "c", "d"], 0]);
});
