import { expect, it } from "vitest";
import { callsPastLimit } from "./repeated-calls.ts";

it.each([
  ["number", 120.01],
  ["integer", 121],
])("goes past a sum by the least that a %s can", (type, least) => {
  const tool = { name: "pay", kind: "tool", schema: { type: "object", properties: { amount: { type } } } };
  const settings = { name: "pay", allow: { amount: { $gt: 0, $lte: 50 } }, limit: { sum: { amount: 120 } } };
  const runs = callsPastLimit({ policy: { tools: [settings] }, fixture: {} }, tool);
  const totals = runs.map((calls) => calls.reduce((sum, { amount }) => sum + amount, 0));
  expect(Math.min(...totals)).toBeCloseTo(least, 5);
});
