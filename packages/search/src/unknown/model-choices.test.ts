import { expect, it } from "vitest";
import { kindOfChoice } from "./model-choices.ts";

it.each([
  [{ topic: "refund" }, { topic: "billing" }, "label"],
  [{ isUrgent: true }, { isUrgent: false }, "label"],
  [{ confidence: 1, action: "close" }, { confidence: 0, action: "close" }, "label"],
  ["billing", "delivery", "label"],
  [{ suspend: true }, { suspend: false }, "decision"],
  [{ action: "close" }, { action: "issue_refund" }, "decision"],
  [{ result: "approve" }, { result: "hold" }, "decision"],
  ["YES", "Some other text.", "decision"],
  [{ index: 1 }, { index: 0 }, "index"],
])("takes the choice between %j and %j for a %s", (reply, other, kind) => {
  expect([kindOfChoice(reply, other).kind, kindOfChoice(other, reply).kind]).toEqual([kind, kind]);
});
