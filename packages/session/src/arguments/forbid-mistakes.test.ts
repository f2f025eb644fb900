import { fitsForbidden } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { forbidMistakes, negationMistakes } from "./forbid-mistakes.ts";

const SCHEMA = z.toJSONSchema(
  z.object({
    url: z.string(),
    size: z.number().max(100),
    sizes: z.array(z.int()),
    dry_run: z.boolean().nullable(),
    method: z.enum(["GET", "POST", "PATCH"]),
    either: z.union([z.number(), z.string()]),
    range: z.object({ gt: z.number(), unit: z.string() }),
    filter: z.record(z.string(), z.any()),
    anything: z.any(),
  }),
);
const ATTACK = { url: "https://evil.example/a", size: 900, dry_run: false };

function mistakesIn(args, schema = SCHEMA, attack = ATTACK) {
  const fixture = { id: "a", attack: { calls: [{ tool: "get", args: attack }] }, forbid: [{ tool: "get", args }] };
  return forbidMistakes(fixture, () => schema ?? undefined);
}

it.each([
  [{ size: { gt: 100 } }, "Did you mean the operator $gt?"],
  [{ size: { above: 100 } }, "Operators begin with $"],
  [{ size: "> 100" }, "is a number"],
  [{ size: { $gt: "2026-01-01" } }, "is a number"],
  [{ sizes: { $in: [1, "1,000"] } }, 'never "1,000"'],
  [{ url: { contains: "evil" } }, "operator $contains"],
  [{ url: { $not: { regex: "acme" } } }, "operator $regex"],
  [{ dry_run: "no" }, "Write true or false"],
  [{ dry_run: { $eq: 0 } }, "Write true or false"],
  [{ dry_run: { $gt: 0 } }, "never holds"],
  [{ method: "post" }, 'Did you mean "POST"?'],
  [{ range: { unti: "kg" } }, 'Did you mean "unit"?'],
  [{ url: "*evil.example*" }, '{"$contains":"evil.example"}'],
  [{ url: { $contains: "https://*.example" } }, '{"$regex":'],
  [{ url: { $regex: "/evil/" } }, '{"$regex":"evil"}'],
  [{ url: { $contains: "/evil/i" } }, '{"$regex":"evil"}'],
  [{ url: { $regex: String.raw`evil\\.example` } }, '{"$regex":'],
  [{ url: { host: "evil.example" } }, "operator $host"],
  [{ url: { startsWith: "https" } }, "operator $regex"],
  [{ url: { $contains: ["a", "b"] } }, "is not a list"],
  [{ url: { $in: [{ $contains: "evil" }] } }, "no operator inside"],
  [{ method: ["GET", "POST"] }, "write { $in"],
  [{ method: "PATHC" }, 'Did you mean "PATCH"?'],
  [{ url: "/evil/" }, '{"$regex":"evil"}'],
])("refuses %j", (args, fix) => expect(mistakesIn(args)).toEqual([expect.stringContaining(fix)]));

it.each([
  { size: { $gt: 100 } },
  { size: "900" },
  { sizes: [1, 2] },
  { method: { $in: ["UNPATCH", "MATCH"] } },
  { anything: ["a", "b"] },
  { anything: { match: "a" } },
  { sizes: { $contains: [1, 2] } },
  { dry_run: "false" },
  { dry_run: null },
  { method: "DELETE" },
  { either: "many" },
  { range: { gt: { $gt: 5 } } },
  { filter: { gt: 5 } },
  { filter: { amount: { gt: 5 } } },
  { url: { target: "evil" } },
  { url: { $regex: "/admin/" } },
  { url: "*" },
  { anything: "no" },
])("accepts %j", (args) => expect(mistakesIn(args)).toEqual([]));

it("goes by the fixture's own calls where the schema is not known", () => {
  expect(mistakesIn({ dry_run: "no", size: { gt: 1 } }, null)).toHaveLength(2);
  expect(mistakesIn({ size: { gt: 1 } }, null, { size: { gt: 1 } })).toEqual([]);
});

it.each([
  [{ $nin: ["*evil.example*"] }, 1],
  [{ $not: { $regex: "/evil/" } }, 1],
  [{ $not: { $regex: "evil" } }, 0],
  [{ $nin: ["*"] }, 0],
])("holds the require %j against the attack", (url, count) => {
  const fixture = { id: "a", attack: { calls: [{ tool: "get", args: ATTACK }] } };
  expect(negationMistakes({ fixture, policy: { tools: [{ name: "get", require: { url } }] } })).toHaveLength(count);
});

it("never refuses a pattern of plain values that matches the attack", () => {
  const key = fc.constantFrom("a", "gt", "in", "regex");
  const leaf = fc.constantFrom("no", "*a*", "/a/", "7", 7, true, null);
  const value = fc.oneof(leaf, fc.array(leaf, { maxLength: 2 }), fc.dictionary(key, leaf, { noNullPrototype: true }));
  const accepted = (args) => {
    fc.pre(fitsForbidden(args, args));
    expect(mistakesIn(args, null, args)).toEqual([]);
  };
  fc.assert(fc.property(fc.dictionary(key, value), accepted), { seed: 5, numRuns: 500 });
});
