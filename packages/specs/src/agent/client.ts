import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AgentPlan, Credentials } from "./plan.ts";

/** LangChain's own six retries would spend a case's whole time on a provider that is down. */
const MAX_RETRIES = 2;
/** Longer than any case. Without a limit of its own, Anthropic's SDK refuses a large `maxTokens`. */
const MAX_CALL_MS = 600_000;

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
  // LangChain insists on a key, and the SDK refuses one beside a token. So a token goes straight into its header, and
  // a key that stands for none is never sent.
  const defaultHeaders = {
    ...(authToken !== undefined && { authorization: `Bearer ${authToken}` }),
    ...(apiKey === undefined && { "x-api-key": null }),
  };
  return new ChatAnthropic({
    ...settings,
    apiKey: apiKey ?? "unused",
    anthropicApiUrl: baseURL,
    clientOptions: { authToken: null, defaultHeaders, timeout: MAX_CALL_MS },
  });
}
