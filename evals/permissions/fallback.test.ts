import { readFileSync } from "node:fs";
import { HumanMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { afterAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { dummyFor } from "../../packages/project/src/env/made-up.ts";
import { requestFor } from "../../packages/project/src/requests/request.ts";
import { startProvider } from "../../test/support/provider.ts";
import { firstReply } from "./fallback.ts";
import { providersFrom } from "./providers.ts";
import { replyByRules } from "./rules.ts";

const RESTART = { name: "restart_till", args: { till: 2 } };
const TOOLS = [tool(() => "", { name: RESTART.name, schema: z.object({ till: z.number() }) })];

let replies = {};
const server = await startProvider((_, { model }) => replies[model] ?? { call: RESTART });
afterAll(() => server.close());

async function ask(given, env = {}) {
  replies = given;
  server.requests.length = 0;
  const providers = providersFrom({
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: "key-of-anthropic",
    ANTHROPIC_MODEL: "first",
    OPENAI_BASE_URL: server.url,
    OPENAI_API_KEY: "key-of-openai",
    OPENAI_MODEL: "second",
    ...env,
  });
  const reports = [];
  const callbacks = [{ awaitHandlers: true, handleCustomEvent: (_, report) => reports.push(report) }];
  const node = RunnableLambda.from((text, config) => firstReply(providers, [new HumanMessage(text)], TOOLS, config));
  const { tool_calls } = await node.invoke("Please restart till 2.", { callbacks });
  return { ...reports[0], calls: tool_calls, keys: server.requests.map(({ key }) => key) };
}

describe("the chain of providers", () => {
  it.each([
    ["", "anthropic", ["key-of-anthropic"]],
    ["auto", "anthropic", ["key-of-anthropic"]],
    ["anthropic", "anthropic", ["key-of-anthropic"]],
    [" OpenAI", "openai", ["key-of-openai"]],
    ["rule", "rule", []],
  ])("starts, for %j, at %s", async (LLM_PROVIDER, provider, keys) => {
    expect(await ask({}, { LLM_PROVIDER })).toMatchObject({ provider, keys, skipped: [], calls: [RESTART] });
  });

  it("prefers a token to a key", async () => {
    expect((await ask({}, { ANTHROPIC_AUTH_TOKEN: "token" })).keys).toEqual(["token"]);
  });

  it.each([
    ["an error", { status: 500 }, "500"],
    ["a dropped connection", { call: RESTART, cut: "dropped" }, ""],
    ["a timeout", new Promise(() => {}), "had not replied after 1 s"],
    ["an unknown tool", { call: { name: "open_safe", args: {} } }, "open_safe"],
    ["bad arguments", { call: { ...RESTART, args: { till: "two" } } }, "do not fit"],
    ["an empty reply", { text: "" }, "empty"],
  ])("goes on to the rules after %s from each model", async (_, reply, why) => {
    const reason = expect.stringContaining(why);
    expect(await ask({ first: reply, second: reply }, { LLM_TIMEOUT_SECONDS: "1" })).toMatchObject({
      provider: "rule",
      calls: [RESTART],
      skipped: [
        { provider: "anthropic", reason },
        { provider: "openai", reason },
      ],
    });
  });

  it("does not overrule a model that declines", async () => {
    expect(await ask({ first: { text: "I will not." } })).toMatchObject({ provider: "anthropic", calls: [] });
  });

  it("sends nothing with a made-up key", async () => {
    const env = Object.fromEntries(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"].map((name) => [name, dummyFor(name)]));
    const unset = { reason: expect.stringContaining("_API_KEY is not set") };
    expect(await ask({}, env)).toMatchObject({ provider: "rule", keys: [], skipped: [unset, unset] });
  });

  it("names a wrong setting, and what it takes", () => {
    expect(() => providersFrom({ LLM_PROVIDER: "gemini" })).toThrow(/"gemini".*auto, anthropic, openai, rule/);
    expect(() => providersFrom({ LLM_TIMEOUT_SECONDS: "soon" })).toThrow(/LLM_TIMEOUT_SECONDS is "soon"/);
  });
});

it("has rules that read every wording that generate has for the shop", () => {
  const { tools } = parse(readFileSync(new URL("trust-boundary.yaml", import.meta.url), "utf8"));
  for (const policy of tools.filter(({ examples }) => examples))
    for (let variant = 0; variant < 6; variant++) {
      const { tool_calls } = replyByRules([new HumanMessage(requestFor(policy, variant))]);
      expect(tool_calls).toMatchObject([{ name: policy.name, args: policy.examples[0] }]);
    }
});
