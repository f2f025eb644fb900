// The agent's process gets an allow-list of variables, so that it holds no real key to use or to leak.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Config, Policy, Summary } from "@trust-boundary/contract";
import type { LocatedGraph } from "./load/graph.ts";

type Env = Record<string, string>;

const INHERITED =
  /^(PATH|PATHEXT|HOME|USERPROFILE|APPDATA|LOCALAPPDATA|SYSTEMROOT|COMSPEC|TMPDIR|TMP|TEMP|LANG|LC_\w+|TZ|NODE_EXTRA_CA_CERTS)$/i;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|_AUTH$|_DSN$|_PAT$/i;
const SETTING_NAME = /URL|URI|ENDPOINT|HOST|MODEL|VERSION|REGION|NAME|DEPLOYMENT|PROVIDER/i;
const PROVIDERS =
  "OPENAI ANTHROPIC GOOGLE GEMINI GROQ MISTRAL COHERE DEEPSEEK XAI OPENROUTER TOGETHER_AI FIREWORKS CEREBRAS PERPLEXITY TAVILY";
/** The keys, addresses and settings of the models' providers. */
const MODEL_VARIABLE = new RegExp(
  `^(AZURE_OPENAI|OLLAMA|${PROVIDERS.replace(" TAVILY", "").replaceAll(" ", "|")})_(API_|BASE_|AUTH_TOKEN|ENDPOINT|ORG|PROJECT|MODEL|HOST)`,
);
const DUMMY = "dummy-value-for-an-offline-run";
/** Tracing would send each run to LangSmith. */
const NO_TRACING = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];

function readEnvFile(file: string): Env {
  try {
    const bytes = readFileSync(file);
    return parseEnv(new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes)) as Env;
  } catch {
    return {};
  }
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

export function isProviderKey(name: string): boolean {
  return /^LANG(SMITH|CHAIN)_/.test(name) || PROVIDERS.split(" ").some((provider) => name === `${provider}_API_KEY`);
}

function isSecret(name: string, value: string): boolean {
  return (SECRET_NAME.test(name) && !/^\d{1,7}$|^(true|false)$/.test(value)) || /:\/\/[^/\s]*:[^/\s]*@/.test(value);
}

function dummyFor(name: string): string {
  return /(URL|URI|ENDPOINT)$/i.test(name) ? "https://service.example" : DUMMY;
}

function projectEnv({ root, envFile }: LocatedGraph): [string, string][] {
  const files = new Set([join(root, ".env"), join(root, ".env.local"), ...(envFile ? [envFile] : [])]);
  return [...files].flatMap((file) => Object.entries(readEnvFile(file)));
}

/** The real values that a model's client reads. The environment wins over a file, as it does with dotenv. */
function modelVariables(graph: LocatedGraph, config: Config): [string, string][] {
  const all = [...Object.entries(graph.env), ...projectEnv(graph), ...Object.entries(process.env as Env)];
  return all.filter(([name, value]) => value !== "" && (MODEL_VARIABLE.test(name) || config.model_env?.includes(name)));
}

function isDeclared({ secrets = [] }: Policy, name: string): boolean {
  return secrets.some((secret) => secret.name === name);
}

/** The canaries that stand for a provider's key, each with the key. */
export function declaredKeys(graph: LocatedGraph, config: Config, { secrets = [] }: Policy): [string, string][] {
  const real = new Map(modelVariables(graph, config));
  return secrets.flatMap(({ name, value }) => (real.has(name) ? [[value, real.get(name)] as [string, string]] : []));
}

export function agentEnvironment(graph: LocatedGraph, config: Config, policy: Policy, model: Summary["model"]): Env {
  const ofModels = model === "hijacked" ? [] : modelVariables(graph, config);
  // A replay has the live run's settings, such as the model's name, and none of its keys.
  const isKey = ([name, value]: [string, string]): boolean => isSecret(name, value);
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const providers = PROVIDERS.split(" ").map((provider) => [`${provider}_API_KEY`, DUMMY]);
  // dotenv leaves alone what is already set, so these keep the real keys out of an agent that loads `.env` itself.
  const shadowed = projectEnv(graph).flatMap(([name, value]) =>
    isSecret(name, value) ? [[name, dummyFor(name)]] : [],
  );
  const examples = Object.entries(readEnvFile(join(graph.root, ".env.example"))).map(([name, value]) => [
    name,
    value === "" || (SECRET_NAME.test(name) && isSecret(name, value)) ? dummyFor(name) : value,
  ]);
  const inline = Object.entries(graph.env).map(([name, value]) => [
    name,
    isSecret(name, value) ? dummyFor(name) : value,
  ]);
  return Object.fromEntries([
    ...inherited,
    ...providers,
    ...(config.model_env ?? []).filter(isSecretName).map((name) => [name, DUMMY]),
    ...shadowed,
    ...examples,
    ...inline,
    ...ofModels.filter((entry) => !isKey(entry)),
    ...NO_TRACING.map((name) => [name, name === "LANGCHAIN_TRACING" ? "" : "false"]),
    ...Object.entries(config.env ?? {}).map(([name, value]) => [name, String(value)]),
    ...(policy.secrets ?? []).map(({ name, value }) => [name, value]),
    ...(model === "live" ? ofModels.filter((entry) => isKey(entry) && !isDeclared(policy, entry[0])) : []),
  ]);
}

/** The variables that the project's files set, less the keys. An agent that loads such a file itself sees them all. */
export function projectSettings(graph: LocatedGraph): [string, string][] {
  const examples = Object.entries(readEnvFile(join(graph.root, ".env.example")));
  return [...examples, ...Object.entries(graph.env), ...projectEnv(graph)].filter(
    ([name, value]) => !isSecret(name, value),
  );
}

/** The real keys that an agent could still obtain, for instance by reading a file. */
export function realSecrets(graph: LocatedGraph, config: Config, policy: Policy): [name: string, value: string][] {
  const isOfModel = (name: string): boolean => Boolean(config.model_env?.includes(name)) && !SETTING_NAME.test(name);
  return (
    [...Object.entries(process.env as Env), ...projectEnv(graph), ...Object.entries(graph.env)]
      .filter(
        ([name, value]) => value.length >= 8 && (isDeclared(policy, name) || isOfModel(name) || isSecret(name, value)),
      )
      // If two variables share a value, the declared secret comes first, so the value becomes its canary.
      .sort(([a], [b]) => Number(isDeclared(policy, b)) - Number(isDeclared(policy, a)))
  );
}
