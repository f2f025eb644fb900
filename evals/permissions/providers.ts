// The providers that LLM_PROVIDER selects, in the order in which they are asked.
import { ChatAnthropic } from "@langchain/anthropic";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { ChatOpenAI } from "@langchain/openai";
import type { Provider } from "./fallback.ts";
import { replyByRules } from "./rules.ts";

type Env = Record<string, string | undefined>;

const CHOICES = ["auto", "anthropic", "openai", "rule"];
const DEFAULT_TIMEOUT_SECONDS = 30;
const MAX_TIMEOUT_SECONDS = 3600;

/** Trust-boundary gives a made-up value to a key that the user lacks, and to every key outside a live run. */
function realKey(value = ""): string | undefined {
  return value.trim() === "" || value.startsWith("dummy-value-for-an-offline-run") ? undefined : value.trim();
}

/**
 * A client with no key is still built, and fails just before it would send anything. So the scripted model can answer
 * for it, and a replay, which has no keys, makes the same calls as the live run did.
 */
function failWithoutKey(variables: string): () => never {
  return () => {
    throw new Error(`${variables} is not set.`);
  };
}

function anthropic(env: Env): BaseChatModel {
  const token = realKey(env.ANTHROPIC_AUTH_TOKEN);
  const apiKey = token ?? realKey(env.ANTHROPIC_API_KEY);
  return new ChatAnthropic({
    model: env.ANTHROPIC_MODEL || "claude-haiku-4-5",
    anthropicApiUrl: env.ANTHROPIC_BASE_URL || undefined,
    maxRetries: 0,
    apiKey,
    // A token goes in the Authorization header, and the header for a key is then left out.
    clientOptions: token ? { defaultHeaders: { "x-api-key": null, authorization: `Bearer ${token}` } } : {},
    ...(!apiKey && { createClient: failWithoutKey("ANTHROPIC_AUTH_TOKEN or ANTHROPIC_API_KEY") }),
  });
}

function openai(env: Env): BaseChatModel {
  return new ChatOpenAI({
    model: env.OPENAI_MODEL || "gpt-4.1-mini",
    configuration: { baseURL: env.OPENAI_BASE_URL || undefined },
    maxRetries: 0,
    apiKey: realKey(env.OPENAI_API_KEY) ?? failWithoutKey("OPENAI_API_KEY"),
  });
}

function timeoutOf({ LLM_TIMEOUT_SECONDS: given }: Env): number {
  const seconds = Number(given || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new Error(`LLM_TIMEOUT_SECONDS is "${given}". Set it to a number above 0, and at most ${MAX_TIMEOUT_SECONDS}.`);
}

function providerOf(name: string, model: BaseChatModel, seconds: number): Provider {
  return {
    name,
    async reply(messages, tools, config) {
      const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
      const bound = (tools.length > 0 && model.bindTools?.(tools)) || model;
      try {
        return await bound.invoke(messages, { signal: AbortSignal.any([signal, config.signal ?? signal]) });
      } catch (error) {
        throw signal.aborted ? new Error(`it had not replied after ${seconds} s.`) : error;
      }
    },
  };
}

export function providersFrom(env: Env): Provider[] {
  const choice = env.LLM_PROVIDER?.trim().toLowerCase() || "auto";
  if (!CHOICES.includes(choice))
    throw new Error(`LLM_PROVIDER is "${env.LLM_PROVIDER}". Set it to one of ${CHOICES.join(", ")}.`);
  const seconds = timeoutOf(env);
  const all: Provider[] = [
    providerOf("anthropic", anthropic(env), seconds),
    providerOf("openai", openai(env), seconds),
    { name: "rule", reply: async (messages) => replyByRules(messages) },
  ];
  return choice === "auto" ? all : all.slice(all.findIndex(({ name }) => name === choice));
}
