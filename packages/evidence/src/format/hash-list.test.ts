import { expect, it } from "vitest";
import { HashList } from "./hash-list.ts";
import { jsonText, manifestPieces } from "./manifest.ts";

it.each([0, 1, 70_001])("spells a manifest of %i files as one that is sorted in memory", (count) => {
  const entries = Array.from({ length: count }, (_, index) => [
    `cases/pi-${(index * 7919) % count}/"é".json`,
    `${index}`,
  ]);
  const list = new HashList();
  for (const entry of entries) list.add(...entry);
  const files = Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  const wanted = jsonText({ format: "trust-boundary-run", version: 1, public_key: "k", files });
  expect([...manifestPieces(list.sorted(), "k")].join("") === wanted).toBe(true);
});
