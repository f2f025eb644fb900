import { expect, it } from "vitest";
import { SeenIds } from "./seen-ids.ts";

it("tells 100,000 similar ids apart, and remembers each one's first line as it grows", () => {
  const seen = new SeenIds();
  const lines = Array.from({ length: 100_000 }, (_, index) => index + 1);
  expect(lines.filter((line) => seen.add(`er-case-${line}`, line) !== undefined)).toEqual([]);
  expect(lines.filter((line) => seen.add(`er-case-${line}`, 1) !== line)).toEqual([]);
});
