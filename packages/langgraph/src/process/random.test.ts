import { expect, it } from "vitest";
import { poolRandomBytes } from "./random.ts";

poolRandomBytes();

it("gives no id twice, and leaves no byte of one unfilled, over many refills of the pool", () => {
  const ids = Array.from({ length: 5000 }, () => crypto.getRandomValues(new Uint8Array(16)));
  const halves = ids.flatMap((id) => [id.subarray(0, 8).join(), id.subarray(8).join()]);
  expect(new Set(halves).size).toBe(halves.length);
  for (let at = 0; at < 16; at++) expect(new Set(ids.map((id) => id[at])).size).toBeGreaterThan(200);
});

it("fills only the view that it is given, and gives that back", () => {
  const whole = new Uint8Array(48);
  const view = whole.subarray(16, 32);
  expect(crypto.getRandomValues(view)).toBe(view);
  expect([0, 16, 32].map((at) => whole.subarray(at, at + 16).some(Boolean))).toEqual([false, true, false]);
});

it("leaves every other request to Node", () => {
  expect(crypto.getRandomValues(new Uint32Array(16)).some((number) => number > 255)).toBe(true);
  expect(crypto.getRandomValues(new Uint8Array(64)).subarray(16).some(Boolean)).toBe(true);
  expect(() => crypto.getRandomValues(new Float64Array(16))).toThrow(/integer/);
});
