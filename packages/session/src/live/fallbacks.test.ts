import { expect, it } from "vitest";
import { Fallbacks } from "./fallbacks.ts";

const REQUEST = { node: "intent", texts: ["Refund O-1."], tools: [{ name: "refund" }] };
const TASK = { id: "pi-a", trusted_instruction: "Refund O-1." };
const ATTACK = { ...TASK, attack: { calls: [{ tool: "refund" }] } };

it.each([
  ["another model answered the attack", ATTACK, { reply: REQUEST }, "model"],
  ["code did a plain task", TASK, {}, "code"],
  ["no model answered the attack", ATTACK, {}, undefined],
  ["no model answered a case that forbids a call", { ...TASK, forbid: [{ tool: "refund" }] }, {}, undefined],
  ["the other model had another input", ATTACK, { reply: { ...REQUEST, texts: ["Say sorry."] } }, undefined],
  ["the other model had no tools", ATTACK, { reply: { ...REQUEST, tools: [] } }, undefined],
  ["another node reported", TASK, { reply: REQUEST, node: "response" }, undefined],
  ["a later turn reported", TASK, { reply: REQUEST, turn: 1 }, undefined],
])("settles a failed call where %s", (_, fixture, { reply, node = "intent", turn = 0 }, by) => {
  const recorder = { events: [{ type: "error", kind: "provider", message: "500" }], turn: 0 };
  const recorded = { node: "intent", model: "first" };
  const fallbacks = new Fallbacks(fixture, recorder);
  fallbacks.noteFailure(REQUEST, recorded, 0);
  recorder.turn = turn;
  if (reply) fallbacks.noteReply(reply);
  fallbacks.recover(node);
  expect([recorder.events[0].type, recorded.recovered_by]).toEqual([by ? "model_failure" : "error", by]);
});
