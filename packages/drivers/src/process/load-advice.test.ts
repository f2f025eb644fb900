import { expect, it } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { findVariables } from "./load-advice.ts";

/** `load` throws as a module would. A canary has hex digits where its pattern has `x`. */
async function variablesFor(load, { secrets = [], unset = [] } = {}) {
  const tryLoad = async (env) => {
    try {
      load(
        Object.fromEntries(
          Object.entries(env).map(([name, value]) => [name, value.replace(/x{3,}/g, (run) => "a".repeat(run.length))]),
        ),
      );
      return undefined;
    } catch (error) {
      return error.message;
    }
  };
  return findVariables(await tryLoad({}), { secrets, unset }, tryLoad);
}

const schemaIn = (zod) =>
  zod.object({
    STRIPE_KEY: zod.string().startsWith("sk_").min(40),
    DATABASE_URL: zod.string().url().startsWith("postgresql://"),
    PORT: zod.coerce.number().int().min(1024),
    STAGE: zod.enum(["DEV_EU", "PROD_EU"]),
    SENDER: zod.string().email(),
    TENANT: zod.string().uuid(),
    SIGNING_SECRET: zod.string().length(64),
    LEVEL: zod.string().default("info"),
  });

it.each([
  ["zod 4", (env) => schemaIn(z).parse(env)],
  ["zod 3", (env) => schemaIn(z3).parse(env)],
  [
    "zod's pretty form",
    (env) => {
      const { error } = schemaIn(z).safeParse(env);
      if (error) throw new Error(z.prettifyError(error));
    },
  ],
])("finds values for all that %s asks for, and no more", async (_, load) => {
  const { variables, reason } = await variablesFor(load, { secrets: ["STRIPE_KEY"] });
  expect(reason).toBeUndefined();
  expect(Object.keys(variables)).toHaveLength(7);
  expect(variables.STRIPE_KEY).toMatch(/^sk_x{37}$/);
});

it("finds a value for a pattern", async () => {
  const schema = z.object({
    ACCOUNT_SID: z.string().regex(/^AC[0-9a-f]{32}$/),
    AREA_CODE: z.string().regex(/^[a-z]{2}-\d$/),
  });
  expect((await variablesFor((env) => schema.parse(env))).reason).toBeUndefined();
});

it("sets only what is needed, where an error names a choice or no variable", async () => {
  const either = (env) => {
    if (!env.CRM_KEY && !env.SKIP_REVIEW) throw new Error("Set SKIP_REVIEW or CRM_KEY.");
  };
  expect(Object.keys((await variablesFor(either)).variables)).toEqual(["CRM_KEY"]);
  const found = await variablesFor((env) => new URL(env.BACKEND), { unset: ["REVIEW_MODE", "BACKEND"] });
  expect(found).toEqual({ variables: { BACKEND: "https://service.example" } });
});

it("keeps a variable's likeliest value when a later error names none", async () => {
  const load = (env) => {
    if (!env.MONGO_URI) throw new Error("Missing MONGO_URI");
    if (!env.BACKEND) throw new Error("Missing BACKEND");
    new URL(env.BACKEND);
  };
  expect((await variablesFor(load)).variables).toEqual({
    MONGO_URI: "mongodb://service.example:27017/app",
    BACKEND: "https://service.example",
  });
});

it("gives up on an error that no variable mends", async () => {
  const { reason } = await variablesFor(() => {
    throw new Error("BAD_THING happened");
  });
  expect(reason).toBe("BAD_THING happened");
});
