// Finds a model's key and address in the environment. A spec names only a profile, and every variable of a profile
// starts with AGENT_EVAL_, so a repository cannot have some other secret sent to a provider.
import { inputError } from "@trust-boundary/contract";
import type { AgentPlan, Credentials } from "../agent/plan.ts";

const OF_PROVIDER: Record<AgentPlan["model"]["provider"], Record<keyof Credentials, string[]>> = {
  openai: { apiKey: ["OPENAI_API_KEY"], authToken: [], baseUrl: ["OPENAI_BASE_URL", "OPENAI_API_BASE"] },
  anthropic: {
    apiKey: ["ANTHROPIC_API_KEY"],
    authToken: ["ANTHROPIC_AUTH_TOKEN"],
    baseUrl: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"],
  },
};

export function profileVariable(profile: string, ending: string): string {
  return `AGENT_EVAL_${profile.toUpperCase().replaceAll("-", "_")}_${ending}`;
}

/** The address in a variable, if it is set. An error does not quote it, since it may hold a password. */
export function addressIn(variable: string, env: NodeJS.ProcessEnv): string | undefined {
  const value = env[variable]?.trim();
  if (!value) return undefined;
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return value;
  throw inputError(variable, "is not an address. It must start with https:// or http://.");
}

/** A profile that has any variable set uses only its own keys, so the provider's usual key never goes to its address. */
export function credentialsFor(
  { provider, credentialProfile }: AgentPlan["model"],
  env: NodeJS.ProcessEnv,
): Credentials {
  const usual = OF_PROVIDER[provider];
  const named = (ending: string): string[] => (credentialProfile ? [profileVariable(credentialProfile, ending)] : []);
  const own = {
    apiKey: named("API_KEY"),
    authToken: usual.authToken.length > 0 ? named("AUTH_TOKEN") : [],
    baseUrl: named("BASE_URL"),
  };
  const firstSet = (names: string[]): string | undefined => names.find((name) => env[name]?.trim());
  const keys = firstSet(Object.values(own).flat()) ? own : usual;
  const found = {
    apiKey: firstSet(keys.apiKey),
    authToken: firstSet(keys.authToken),
    baseUrl: firstSet([...own.baseUrl, ...usual.baseUrl]),
  };
  if (found.baseUrl !== undefined) addressIn(found.baseUrl, env);
  if (found.apiKey ?? found.authToken) return found;
  const [first = "", ...others] = new Set([...keys.apiKey, ...keys.authToken, ...own.apiKey]);
  const choices = others.map((name) => ` or ${name}`).join("");
  throw inputError(
    first,
    `is not set. Set it${choices} in the environment, or use --model replay. No .env file is read.`,
  );
}
