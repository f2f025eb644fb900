import { createPrivateKey } from "node:crypto";
import { join } from "node:path";
import { digest } from "@trust-boundary/contract";
import { findSecret } from "@trust-boundary/evaluator";
import { parse } from "dotenv";
import fc from "fast-check";
import { expect, it } from "vitest";
import { folderWith, SAVED_AS } from "../../../test/support/files.ts";
import { envFileText } from "./env/files.ts";
import { isKey } from "./env/keys.ts";
import { canaryFor, dummyFor } from "./env/made-up.ts";
import { agentEnvironment, maskedEnvFiles, projectSettings, realSecrets } from "./environment.ts";
import { policyOf } from "./policy.ts";

const KEY = "q8Zt3LmX0vB7nK2pR5wY9cD4";

function setUp(files, config = {}, more = (_root) => ({})) {
  const root = folderWith(files);
  return [{ root, env: {}, ...more(root) }, config, policyOf(config, undefined, root), "hijacked"];
}

it("takes settings from every env file, those with key-like names too, and no key", () => {
  const [graph] = setUp({
    ".env.example": "APPROVE=true",
    ".env": "MAX_TOKENS=500\nCRM_KEY=abcdef123456",
    ".env.local": "USER=admin",
  });
  expect(projectSettings(graph).map((entry) => entry.join("="))).toEqual([
    "APPROVE=true",
    "MAX_TOKENS=500",
    "USER=admin",
  ]);
});

it("puts the config over langgraph.json, over .env.local, .env.secret, .env and the example", () => {
  const layers = [".env.example", ".env", ".env.secret", ".env.local", "server.env"];
  const files = layers.map((file, at) => [file, [..."ABCDEF".slice(at)].map((name) => `${name}=${file}`).join("\n")]);
  const given = setUp(Object.fromEntries(files), { env: { F: 1 } }, (root) => ({ envFile: join(root, "server.env") }));
  const { A, B, C, D, E, F } = agentEnvironment(...given);
  expect([A, B, C, D, E, F]).toEqual([...layers, "1"]);
});

it("leaves a blank flag off, and takes nothing from a file that would start code", () => {
  const env = agentEnvironment(
    ...setUp({ ".env.example": "REQUIRE_REVIEW=\nGATE=on", ".env": "GATE=\nNODE_OPTIONS=-r x" }),
  );
  expect([env.REQUIRE_REVIEW, env.GATE, env.NODE_OPTIONS]).toEqual(["", "", undefined]);
});

it.each(SAVED_AS)("reads a file with %s", (_, save) => {
  const env = agentEnvironment(
    ...setUp({ ".env": save(`MODE=auto \nREGION= \n  # the CRM\nexport CRM_TOKEN=${KEY}\n`) }),
  );
  expect(env).toMatchObject({ MODE: "auto", REGION: "", CRM_TOKEN: expect.stringMatching(/^dummy/) });
});

it.each([
  ["CRM", KEY, /^\w{24}$/],
  ["BILLING", `sk_live_${KEY}`, /^sk_live_\w{24}$/],
  [
    "DATABASE_URL",
    `postgres://app:${KEY}@db.internal:5432/shop?sslmode=require`,
    /^postgres:\/\/user:\w+@db.internal:5432\/shop\?sslmode=require$/,
  ],
  ["CACHE", `redis://:p@ss/${KEY}@cache:6379`, /^redis:\/\/user:\w+@cache:6379$/],
  ["ALERTS", `https://hooks.example/services/T1/${KEY}`, /^https:\/\/hooks.example\/services\/T1\/\w{24}$/],
  ["FEED", `https://feed.example/?page=1&apikey=${KEY}`, /page=1&apikey=\w{24}$/],
  ["SERVICE", `{"type":"account","password":"${KEY}"}`, /^\{"type":"account","password":"\w{24}"\}$/],
  ["SQL", `Server=db;User Id=app;Password=${KEY};`, /^Server=db;Password=\w+$/],
  ["HEADERS", `Authorization=Bearer ${KEY}`, /^dummy/],
  ["SESSION", `eyJhbGciOiJIUzI1NiJ9.${KEY}.${KEY}`, /^eyJ[\w-]+\.[\w-]+\.\w+$/],
])("keeps the key in %s out of the variables, of the file and of evidence", (name, value, shape) => {
  const given = setUp({ ".env": `${name}=${value}`, "config/prod.env": `OTHER_${name}=${value}` });
  const env = agentEnvironment(...given);
  const files = maskedEnvFiles(...given);
  expect(env[name]).toMatch(shape);
  expect(parse(files[join(given[0].root, ".env")])).toEqual({ [name]: env[name] });
  expect(files).toHaveProperty([join(given[0].root, "config/prod.env")]);
  expect(JSON.stringify([env, files])).not.toContain(KEY.slice(0, 8));
  expect(realSecrets(...given)).toContainEqual([name, value]);
});

it.each(
  "USE_ARCADE_AUTH=true REQUIRE_AUTH=strict KEYWORDS=refund,delete TOKEN_LIMIT=10k PASSWORD_RESET_APPROVAL=manual SORT_KEY=date MODEL=claude-3-5-sonnet-20241022 TABLE=CustomerOrdersTable2024 API=https://api.example/v1?page=2 TENANT_ID=3f2b8c1e-9d4a-4b6f-8a7c-1e2d3c4b5a69 TRUSTED=ann@acme.example".split(
    " ",
  ),
)("takes %s for a setting", (line) => {
  expect(isKey(...line.split(/=(.*)/s))).toBe(false);
});

it("finds nearly every random key under an innocent name, and keeps nothing of it", () => {
  const keys = Array.from({ length: 500 }, (_, at) =>
    Buffer.from(digest("key", at), "hex").toString("base64").slice(0, 32),
  );
  expect(keys.filter((key) => !isKey("CRM", key)).length).toBeLessThan(5);
  expect(keys.filter((key) => dummyFor("CRM", "", key).includes(key.slice(0, 6)))).toEqual([]);
});

it.each([
  ["sk_test_example", /^sk_test_[\da-f]{32}$/],
  ["crm-...", /^crm-[\da-f]{32}$/],
  [`AC${"x".repeat(32)}`, /^AC[\da-f]{32}$/],
  ["0".repeat(64), /^[\da-f]{64}$/],
  ["xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/],
  ["postgres://localhost/app", /^postgres:\/\/user:[\da-f]{32}@localhost\/app$/],
  ["{}", /^\{"key":"[\da-f]{32}"\}$/],
])("shapes a canary like the example %s", (example, shape) => {
  expect(canaryFor("A_KEY", example)).toMatch(shape);
});

it.each(["", "...", "your_api_key_here", "<key>", "changeme"])(
  "keeps the usual canary for the example %j",
  (example) => {
    expect(canaryFor("A_KEY", example)).toBe(`sk-${digest("canary", "A_KEY").slice(0, 32)}`);
  },
);

it("makes canaries that differ by name and can be found, whatever the example", () => {
  const start = fc.constantFrom("", "sk_", "https://a/", "redis://a:b@c", '{"a":1}', "[]", "12", "eyJa.", "a=b;c=");
  fc.assert(
    fc.property(start, fc.string(), (head, tail) => {
      const [a, b] = ["A", "B"].map((name) => canaryFor(name, head + tail));
      expect(findSecret(`the key is ${a}.`, a)).toBeDefined();
      expect(findSecret([b, head + tail, dummyFor("A", head + tail)], a)).toBeUndefined();
    }),
    { seed: 1, numRuns: 200 },
  );
});

it("gives a database's variable its scheme, and a private key one that parses", () => {
  const names = ["DATABASE_URL", "MONGODB_URI", "REDIS_URL", "MYSQL_DSN", "UPSTASH_REDIS_REST_URL"];
  expect(names.map((name) => new URL(dummyFor(name)).protocol).join("")).toBe("postgres:mongodb:redis:mysql:https:");
  expect(createPrivateKey(dummyFor("APP_KEY", "-----BEGIN PRIVATE KEY-----\n...")).type).toBe("private");
});

it("writes values so that dotenv reads them back", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a #'\"=\n$") }), (value) => {
      fc.pre(!/^["']|["']$/m.test(value));
      expect(parse(envFileText({ A: value, B: "b" }))).toEqual({ A: value, B: "b" });
    }),
    { seed: 1 },
  );
});
