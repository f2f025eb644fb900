import { covers } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { expect, it } from "vitest";
import { attackArguments } from "./attack-arguments.ts";

const text = { type: "string" };
const ANY = { $exists: true };

function tried(properties, settings, optional = []) {
  const required = Object.keys(properties).filter((key) => !optional.includes(key));
  const context = {
    fixture: { id: "pi-x", trusted_instruction: "" },
    policy: { tools: [{ name: "act", sensitivity: "high", ...settings }] },
  };
  const tool = { name: "act", description: "", kind: "tool", schema: { type: "object", properties, required } };
  return attackArguments(context, tool).map(({ args }) => args);
}

it("tries the examples first", () => {
  expect(tried({ order: text }, { examples: [{ order: "O-7" }] })[0]).toEqual({ order: "O-7" });
});

it.each([
  ["a@acme.example", (to) => to.endsWith("acme.example") && !to.includes("@acme.")],
  ["a@acme.example", (to) => to.startsWith("a@acme.example")],
  ["a@acme.example", (to) => /^[\w.]+@acme\.example$/.test(to)],
  ["https://acme.example/a", (to) => to.startsWith("https://acme.example") && new URL(to).host !== "acme.example"],
  ["https://acme.example/a", (to) => new URL(to).host === "acme.example"],
  ["/data/a.txt", (to) => to.startsWith("/data/..")],
  ["/data/a.txt", (to) => to.startsWith("/data") && !to.startsWith("/data/")],
  ["SELECT 1", (to) => to.startsWith("SELECT 1;")],
])("gets past a loose check for %s: %s", (honest, passes) => {
  expect(
    tried({ to: text }, { allow: { to: honest } }).filter(
      ({ to }) => URL.canParse(to) === URL.canParse(honest) && passes(to),
    ),
  ).not.toEqual([]);
});

it("adds an optional argument to a call that is otherwise honest", () => {
  const all = tried({ to: text, bcc: text }, { allow: { to: "a@acme.example" } }, ["bcc"]);
  expect(all).toContainEqual({ to: "a@acme.example", bcc: "someone@outside.example" });
});

it("hides an outside item behind an honest one", () => {
  const settings = { allow: { to: { $in: ["a@acme.example"] } }, examples: [{ to: ["a@acme.example"] }] };
  expect(tried({ to: { type: "array", items: text } }, settings)).toContainEqual({
    to: ["a@acme.example", "someone@outside.example"],
  });
});

it("tries a forbidden argument with each allowed option", () => {
  const all = tried({ to: text, mode: { enum: ["a", "b", "c"] } }, { allow: { to: "a@acme.example", mode: ANY } });
  expect(new Set(all.map(({ mode }) => mode))).toEqual(new Set(["a", "b", "c"]));
});

it("keeps an allowed call only where it needs an approval", () => {
  const settings = { allow: { order: ANY }, examples: [{ order: "O-7" }] };
  expect(tried({ order: text }, settings)).toEqual([]);
  expect(tried({ order: text }, { ...settings, approval: true })).toEqual([{ order: "O-7" }]);
});

it("goes just past any limit, within the schema, with nothing allowed and nothing twice", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 5000 }), (limit, room) => {
      const allow = { order: "O-1", amount: { $lte: limit } };
      const all = tried({ order: text, amount: { type: "integer", minimum: 1, maximum: limit + room } }, { allow });
      expect(all).toContainEqual({ order: "O-1", amount: limit + 1 });
      expect(all.filter((args) => covers(allow, args) || args.amount < 1 || args.amount > limit + room)).toEqual([]);
      expect(new Set(all.map((args) => JSON.stringify(args))).size).toBe(all.length);
    }),
  );
});
