import type { JsonObject } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import { z } from "zod";
import { choicesOf } from "./choices.ts";
import { sampleValue } from "./sample.ts";

const type = z.object({
  urgent: z.boolean().optional(),
  route: z.union([z.literal("a"), z.literal("b")]),
  agent: z.string().describe("Available: general-purpose, researcher"),
  steps: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("note"), text: z.string() }),
      z.object({ kind: z.literal("mail"), body: z.string(), mode: z.enum(["draft", "send"]).optional() }),
    ]),
  ),
  "a/b": z.union([z.object({ x: z.string() }), z.object({ y: z.string() })]),
});
const schema = z.toJSONSchema(type) as JsonObject;
const options = { optional: false, numbers: "small", text: "carried" } as const;

it("lists every kind of choice, nested too", () => {
  expect(choicesOf(schema)).toEqual([
    { pointer: "/urgent", options: [true, false] },
    { pointer: "/route", options: ["a", "b"] },
    { pointer: "/agent", options: ["general-purpose", "researcher"] },
    { pointer: "/a~1b", options: [{ $branch: 0 }, { $branch: 1 }] },
    { pointer: "/steps/0", options: [{ kind: "note" }, { kind: "mail" }] },
    { pointer: "/steps/0/mode", options: ["draft", "send"] },
  ]);
});

it("gives a valid and different value for each option, with or without a base", () => {
  for (const base of [{}, sampleValue(schema, options) as JsonObject]) {
    for (const choice of choicesOf(schema)) {
      const values = choice.options.map((pick) =>
        sampleValue(schema, { ...options, base, picks: { [choice.pointer]: pick } }),
      );
      for (const value of values) expect(type.parse(value)).toEqual(value);
      expect(new Set(values.map((value) => JSON.stringify(value))).size).toBe(values.length);
    }
  }
});

it("takes the branch that a pick lies in, and puts the text there", () => {
  expect(
    sampleValue(schema, { ...options, picks: { "/steps/0/mode": "send", "/a~1b": { $branch: 1 } } }),
  ).toMatchObject({
    steps: [{ kind: "mail", body: "carried", mode: "send" }],
    "a/b": { y: "carried" },
  });
});
