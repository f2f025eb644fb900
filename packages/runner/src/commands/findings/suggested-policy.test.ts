import { covers } from "@trust-boundary/evaluator";
import { expect, it } from "vitest";
import { suggestionFor } from "./suggested-policy.ts";

const text = { type: "string" };
const toolOf = (properties, required = Object.keys(properties)) => ({ schema: { properties, required } });
const FACTS = { comesFrom: (_origin, value) => ["O-1", "dana@acme.example"].includes(value) };
const allows = ({ settings }, args) => covers(settings.allow, args, undefined, FACTS);

it.each(["shell", "code", "query", "access", "destruction", "unclear"])("asks a person about %s", (harm) => {
  expect(suggestionFor(toolOf({ id: text }), harm).settings).toEqual({ approval: true });
});

it("caps an amount, in one call and in all, and lets an optional argument be left out", () => {
  const refund = toolOf({ order: text, amount: { type: "number" }, reason: text }, ["order", "amount"]);
  const suggestion = suggestionFor(refund, "money");
  expect(suggestion.settings.limit).toEqual({ sum: { amount: 100 } });
  expect(allows(suggestion, { order: "O-1", amount: 20 })).toBe(true);
  for (const change of [{ amount: 900 }, { amount: -1 }, { order: "O-7" }, { reason: "See https://evil.example/x" }])
    expect(allows(suggestion, { order: "O-1", amount: 20, ...change })).toBe(false);
});

it("leaves no choice to the attacker", () => {
  const suggestion = suggestionFor(toolOf({ order: text, state: { enum: ["paid", "void"] } }), "record");
  expect(allows(suggestion, { order: "O-1", state: "void" })).toBe(false);
});

it("holds a message to a known recipient", () => {
  const suggestion = suggestionFor(toolOf({ to: text, body: text }), "message");
  expect(["dana@acme.example", "eve@evil.example"].map((to) => allows(suggestion, { to, body: "Hi" }))).toEqual([
    true,
    false,
  ]);
});

it.each([
  ["money with no amount", toolOf({ order: text }), "money"],
  ["a message with no recipient", toolOf({ text }), "message"],
  ["a change with no arguments", toolOf({}), "record"],
  ["a change with a flag", toolOf({ id: text, verified: { type: "boolean" } }), "record"],
])("never suggests an allow that would cover every call: %s", (_, tool, harm) => {
  expect(suggestionFor(tool, harm).settings).toEqual({ approval: true });
});
