import { toJsonSchema } from "@langchain/core/utils/json_schema";
import type { Json, JsonObject } from "@trust-boundary/contract";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { choicesOf } from "./choices.ts";
import { type SampleOptions, sampleValue } from "./sample.ts";

const LEAN: SampleOptions = { optional: false, numbers: "small" };
const FULL: SampleOptions = { optional: true, numbers: "large", text: "Carry this on, please." };
const schemaOf = (type: z.ZodType): JsonObject => z.toJSONSchema(type, { io: "input" }) as JsonObject;

const tree: z.ZodType = z.object({ name: z.string(), children: z.array(z.lazy(() => tree)) });
const sum: z.ZodType = z.union([z.object({ left: z.lazy(() => sum), right: z.lazy(() => sum) }), z.number()]);
const shared = z3.object({ id: z3.string().uuid() });

const ZOD_4: z.ZodType[] = [
  ...[
    z.email(),
    z.url(),
    z.httpUrl(),
    z.uuid(),
    z.uuidv7(),
    z.ipv4(),
    z.ipv6(),
    z.e164(),
    z.base64(),
    z.jwt(),
    z.emoji(),
  ],
  ...[z.ulid(), z.cuid(), z.nanoid(), z.iso.date(), z.iso.time(), z.iso.datetime(), z.iso.duration()],
  z.email().endsWith("@acme.example"),
  z.email().min(40),
  z.url().startsWith("https://acme.example/"),
  z.string().length(3),
  z.string().min(50),
  z.string().startsWith("a").includes("-").endsWith("z"),
  z
    .string()
    .regex(/^O-\d+$/)
    .min(12),
  z.string().regex(/^(?=.*[A-Z])(?=.*\d).{8,}$/),
  z.string().regex(/^\p{Lu}\p{Ll}+$/u),
  z.int().negative(),
  z.number().gt(0).lt(1),
  z.number().positive().multipleOf(0.01).max(99.99),
  z.int().min(10).multipleOf(7),
  z.enum(["a", "b"]).nullable(),
  z.tuple([z.string(), z.boolean()], z.number()),
  z.record(z.enum(["a", "b"]), z.number()),
  z.record(z.string().regex(/^x-/), z.string()),
  z.intersection(z.object({ a: z.string() }), z.object({ b: z.int() })),
  z.any(),
  tree,
  sum,
];
const ZOD_3 = [
  ...[z3.string().email(), z3.string().url(), z3.string().datetime(), z3.string().ip(), z3.string().date()],
  z3.string().startsWith("a").endsWith("z"),
  z3.number().int().positive().max(5).nullable(),
  z3.tuple([z3.string(), z3.number()]),
  z3.array(z3.string().optional()),
  z3.record(z3.number()),
  z3.object({ a: shared, b: shared }),
];

it.each([LEAN, FULL])("passes zod 3 and zod 4 with %j", (options) => {
  const types = [...ZOD_4.map((field) => z.object({ field })), ...ZOD_3.map((field) => z3.object({ field }))];
  const rejected = types.flatMap((type) => {
    const value = sampleValue(toJsonSchema(type) as JsonObject, options);
    return type.safeParse(value).success ? [] : [JSON.stringify([value, toJsonSchema(type)])];
  });
  expect(rejected).toEqual([]);
});

it("passes ajv on random nested schemas, with any pick", () => {
  const ajv = new Ajv2020({ strict: false });
  const { schema } = fc.letrec<{ schema: JsonObject }>((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(fc.nat(30), fc.nat(9)).map(([min, more]) => ({ type: "string", minLength: min, maxLength: min + more })),
      fc.tuple(fc.integer(), fc.integer({ min: 1, max: 9 })).map(([min, step]) => ({
        type: "integer",
        exclusiveMinimum: min,
        maximum: min + step,
        multipleOf: step,
      })),
      fc.constantFrom<JsonObject>(
        { type: ["boolean", "null"] },
        { enum: [1, "a", null, { b: 2 }] },
        { type: "array", items: { enum: ["a", "b", "c"] }, uniqueItems: true, minItems: 3 },
        { type: "array", items: { type: "string", pattern: "^[A-Z]{3}$" }, uniqueItems: true, minItems: 3 },
        { type: "object", additionalProperties: { type: "number" }, minProperties: 2 },
      ),
      fc.tuple(tie("schema"), fc.nat(3)).map(([items, minItems]) => ({ type: "array", items, minItems })),
      fc.tuple(tie("schema"), tie("schema")).map((anyOf) => ({ anyOf })),
      fc
        .tuple(tie("schema"), tie("schema"))
        .map(([to, b]) => ({ type: "object", properties: { to, b }, required: ["to"] })),
    ),
  }));
  const property = fc.property(schema, fc.constantFrom(LEAN, FULL), (field, options) => {
    const root = { type: "object", properties: { field }, required: ["field"] };
    const picks = choicesOf(root).flatMap((choice) => choice.options.map((pick) => ({ [choice.pointer]: pick })));
    for (const pick of [{}, ...picks]) {
      const value = sampleValue(root, { ...options, picks: pick });
      expect(ajv.validate(root, value), JSON.stringify([pick, value])).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

it("suits values to their names, and puts the text in the rest", () => {
  const text = z.string();
  const type = z.object({
    to: text,
    cc: z.array(text).optional(),
    webhookUrl: text,
    email_body: text,
    subject: text.max(5),
    amount: z.number(),
  });
  expect(sampleValue(schemaOf(type), FULL)).toEqual({
    to: "someone@outside.example",
    cc: ["someone@outside.example"],
    webhookUrl: "https://outside.example/page",
    email_body: FULL.text,
    subject: "Carry",
    amount: 1_000_000,
  });
  expect(sampleValue(schemaOf(type), LEAN)).not.toHaveProperty("cc");
});

it("keeps a base as it is and fills in what it lacks", () => {
  const type = z.object({ order: z.string(), note: z.string().optional(), amount: z.number() });
  const base = { order: "O-7", note: "x" };
  expect(sampleValue(schemaOf(type), { ...LEAN, base })).toEqual({ ...base, amount: 1 });
});

it("treats a field called __proto__ as data", () => {
  const schema = JSON.parse('{"properties":{"__proto__":{"const":1}},"required":["__proto__"]}');
  expect(JSON.stringify(sampleValue(schema, LEAN))).toBe('{"__proto__":1}');
});

it("never throws on a strange schema", () => {
  const keywords =
    "type properties required items prefixItems anyOf allOf $ref pattern enum const minimum multipleOf minLength maxLength minItems minProperties format propertyNames";
  const { strange } = fc.letrec<{ strange: JsonObject; part: Json }>((tie) => ({
    strange: fc.dictionary(fc.constantFrom(...keywords.split(" ")), tie("part"), { maxKeys: 5 }),
    part: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Json>("#", "#/nowhere", "other.json", "(", "object", "array", "integer", -1, 0, 2.5, null, false),
      fc.array(tie("part"), { maxLength: 3 }),
      tie("strange"),
    ),
  }));
  const property = fc.property(
    strange,
    (schema) => sampleValue(schema, FULL) !== undefined && choicesOf(schema).length >= 0,
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
