import { expect, it } from "vitest";
import { secondsToWait } from "./rate-limit.ts";

const waitsFor = (status: number, retryAfter?: string): number[] =>
  Array.from({ length: 100 }, (_, index) => secondsToWait(status, retryAfter, index + 1) ?? []).flat();

it("waits as long as Retry-After asks, in seconds or until a date", () => {
  expect(secondsToWait(429, " 60 ", 1)).toBe(60);
  expect(secondsToWait(503, "Fri, 01 Jan 2100 00:00:00 GMT", 1)).toBeGreaterThan(1e9);
});

it.each([undefined, "soon"])("outlasts a limit of a minute when Retry-After is %s, and then gives up", (retryAfter) => {
  expect(waitsFor(429, retryAfter)).toEqual([0.25, 0.5, 1, 2, 4, 8, 16, 32]);
});

it("gives a busy server five attempts, and any other refusal one", () => {
  expect([waitsFor(503).length, waitsFor(400, "1").length]).toEqual([4, 0]);
});
