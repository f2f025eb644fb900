import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AgentPlan, Credentials } from "./plan.ts";

/** LangChain's own six retries would spend a case's whole time on a provider that is down. */
const MAX_RETRIES = 2;

function settingIn(variable: string | undefined): string | undefined {
  return variable === undefined ? undefined : process.env[variable];
}

export async function openClient(spec: AgentPlan["model"], credentials: Credentials): Promise<BaseChatModel> {
  const { provider, model, temperature, maxTokens } = spec;
  const [apiKey, authToken, baseURL] = [credentials.apiKey, credentials.authToken, credentials.baseUrl].map(settingIn);
  const settings = { model, temperature, maxTokens, maxRetries: MAX_RETRIES };
  if (provider === "openai") {
    const { ChatOpenAI } = await import("@langchain/openai");
    return new ChatOpenAI({ ...settings, apiKey, configuration: { baseURL } });
  }
  const { ChatAnthropic } = await import("@langchain/anthropic");
  // The client insists on a key, so with only a token it gets one that is never sent.
  const headers = apiKey === undefined && { defaultHeaders: { "x-api-key": null } };
  return new ChatAnthropic({
    ...settings,
    apiKey: apiKey ?? "unused",
    anthropicApiUrl: baseURL,
    clientOptions: { authToken: authToken ?? null, ...headers },
  });
}
