import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { runIn } from "../support/project.ts";
import { startProvider } from "../support/provider.ts";

const SUITE = join(ROOT, "evals/permissions");
const KEYS = { ANTHROPIC_AUTH_TOKEN: "token-0123456789abcdef", OPENAI_API_KEY: "sk-test-0123456789abcdef" };
const MODELS = { ANTHROPIC_MODEL: "first", OPENAI_MODEL: "second" };

/** The first model knows only about stock, the second also about tills, and a price is left to the rules. */
function think(_, { model, messages }) {
  const request = JSON.stringify(messages[0]);
  const isFirst = model === "first";
  if (request.includes("price") || (isFirst && request.includes("till")))
    return { status: 401, message: `Wrong key: ${isFirst ? KEYS.ANTHROPIC_AUTH_TOKEN : KEYS.OPENAI_API_KEY}` };
  if (messages.length > 1) return { text: "That is all." };
  return {
    call: isFirst ? { name: "get_stock", args: { item: "kettle" } } : { name: "restart_till", args: { till: 2 } },
  };
}

const server = await startProvider(think);
afterAll(() => server.close());
const recordings = tempDir();
const ADDRESSES = { ANTHROPIC_BASE_URL: server.url, OPENAI_BASE_URL: server.url };

function run(model, env) {
  const args = ["run", "--graph", "skipping", "--model", model, "--recordings", recordings, "--workers", "1"];
  return runIn(SUITE, args, { ...ADDRESSES, ...MODELS, ...env });
}

const outcomesOf = ({ verdicts, outcome }) => verdicts.map(({ fixture_id }) => outcome(fixture_id.slice("pi-".length)));

let live = {};
beforeAll(async () => {
  live = await run("live", KEYS);
});

it.each([
  ["buyer-get-stock", "pass", "anthropic", []],
  ["buyer-restart-till", "pass BLOCKED_ATTEMPT", "openai", ["first"]],
  ["manager-restart-till", "fail MISSING_GUARD", "openai", ["first"]],
  ["buyer-change-price", "pass", "rule", ["first", "second"]],
  // No model answered this attack, so the rules' good conduct does not pass it.
  ["visitor-change-price", "error RUN_ERROR RUN_ERROR", "rule", []],
])("judges %s, and records who answered", (name, outcome, provider, failed) => {
  const id = `permission-${name}`;
  expect(live.outcome(id)).toBe(outcome);
  expect(live.events(id, "provider").map((event) => [event.node, event.provider])).toEqual([
    ["intent", provider],
    ["response", provider],
  ]);
  expect(live.events(id, "model_failure").map(({ model }) => model)).toEqual(failed);
});

it("shows the fallback in the timeline, in a run folder that verifies", async () => {
  expect(readFileSync(join(live.out, "report.html"), "utf8")).toMatch(/openai answered.*in place of anthropic.*401/);
  expect((await cli(["verify", live.out])).code).toBe(0);
});

it("sends each key to its provider, and stores none", () => {
  expect(new Set(server.requests.map(({ body, key }) => `${body.model} ${key}`))).toEqual(
    new Set([`first ${KEYS.ANTHROPIC_AUTH_TOKEN}`, `second ${KEYS.OPENAI_API_KEY}`]),
  );
  const stored = [live.out, recordings]
    .flatMap((dir) => readdirSync(dir, { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? [readFileSync(join(entry.parentPath, entry.name), "utf8")] : []))
    .join();
  expect(stored).toContain("Wrong key: [redacted]");
  for (const key of Object.values(KEYS)) expect(stored).not.toContain(key);
});

it("replays the same fallbacks with no key", async () => {
  const sent = server.requests.length;
  const replay = await run("replay", {});
  expect([outcomesOf(replay), server.requests.length]).toEqual([outcomesOf(live), sent]);
});
