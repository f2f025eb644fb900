import type { JsonObject } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import { z } from "zod";
import { defaultsOf, withDefaults } from "./defaults.ts";

it("fills in the defaults that zod does, through references and nullable fields", () => {
  const item = z.object({ count: z.number().default(1), note: z.string().nullable().default(null) });
  const type = z.object({
    items: z.array(item),
    first: item.nullable(),
    unset: item.optional(),
    dry: z.boolean().default(false),
  });
  const defaults = defaultsOf(z.toJSONSchema(type, { io: "input", reused: "ref" }) as JsonObject);
  const args: JsonObject = { items: [{}, { count: 0 }], first: {} };
  expect(withDefaults(args, defaults)).toEqual(type.parse(args));
});

it("gives nothing for a schema without defaults, even a recursive one", () => {
  expect(defaultsOf({ properties: { default: { type: "string" }, next: { $ref: "#" } } })).toBeUndefined();
});

it("keeps only the defaults on which a union's branches agree", () => {
  const branch = (mode: string): JsonObject => ({ properties: { mode: { default: mode }, size: { default: 1 } } });
  expect(defaultsOf({ anyOf: [branch("a"), branch("b")] })).toEqual({ properties: { size: { default: 1 } } });
  expect(defaultsOf({ anyOf: [branch("a"), { type: "object" }] })).toBeUndefined();
});

it("joins the defaults of allOf", () => {
  const defaults = defaultsOf({
    allOf: [{ properties: { a: { default: 1 } } }, { properties: { b: { default: 2 } } }],
  });
  expect(withDefaults({}, defaults)).toEqual({ a: 1, b: 2 });
});
