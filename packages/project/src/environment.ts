// The agent's process gets the settings that production has, and no real key to use or to leak.
import type { Config, Policy, Summary } from "@trust-boundary/contract";
import {
  allExamples,
  appliedExamples,
  type Env,
  type EnvSources,
  envFileText,
  productionValues,
  readEnvFile,
  realEnvFiles,
} from "./env/files.ts";
import { isFlagName, isKey, isKeyName, looksRandom, URL_PARTS } from "./env/keys.ts";
import { addressFor, dummyFor } from "./env/made-up.ts";
import type { LocatedGraph } from "./load/graph.ts";

type Entry = [name: string, value: string];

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
/** Tracing would send each run to LangSmith. */
const NO_TRACING = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];
/** A shorter value would match ordinary words. */
const MIN_KEY_LENGTH = 8;

/** A wide test, for deciding what to keep out of evidence. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

export function isProviderKey(name: string): boolean {
  return /^LANG(SMITH|CHAIN)_/.test(name) || PROVIDERS.split(" ").some((provider) => name === `${provider}_API_KEY`);
}

/** The variables that hold a key, or a copy of one under another name. */
function keysIn(env: Env, { secrets = [], model_env = [] }: Config = {}): Entry[] {
  const declared = secrets.map((secret) => (typeof secret === "string" ? secret : secret.env));
  const isOfModel = (name: string, value: string): boolean =>
    model_env.includes(name) && !SETTING_NAME.test(name) && value.length >= MIN_KEY_LENGTH;
  const keys = Object.entries(env).filter(
    ([name, value]) => declared.includes(name) || isOfModel(name, value) || isKey(name, value),
  );
  const telling = keys.filter(([, key]) => key.length >= MIN_KEY_LENGTH && !/^[a-z]+$/.test(key));
  return Object.entries(env).filter(
    ([name, value]) => keys.some(([key]) => key === name) || telling.some(([, key]) => value.includes(key)),
  );
}

function withDummies(env: Env, examples: Env, config: Config): Env {
  const dummies = keysIn(env, config).map(([name, value]) => [name, dummyFor(name, examples[name], value)]);
  const blanks = Object.keys(env).filter((name) => env[name] === "" && addressFor(name));
  return {
    ...env,
    ...Object.fromEntries([...blanks.map((name) => [name, dummyFor(name, examples[name])]), ...dummies]),
  };
}

function exampleValue(name: string, value: string, examples: Env): string {
  // Any text would turn on a flag that the example leaves off.
  if (value === "") return isFlagName(name) ? "" : dummyFor(name, examples[name]);
  const isReplaced = isKey(name, value) && (isKeyName(name) || looksRandom(value));
  return isReplaced ? dummyFor(name, value) : value;
}

/** The real values that a model's client reads. The environment wins over a file, as it does with dotenv. */
function modelVariables(graph: LocatedGraph, config: Config): Entry[] {
  const all = [...Object.entries(productionValues(graph)), ...Object.entries(process.env as Env)];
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

/** The values that win over every env file, also where the agent loads one itself. */
function fixedValues(graph: LocatedGraph, config: Config, policy: Policy, model: Summary["model"]): Env {
  const ofModels = model === "hijacked" ? [] : modelVariables(graph, config);
  // A replay has the live run's settings, such as the model's name, and none of its keys.
  const holdsKey = ([name, value]: Entry): boolean =>
    isKey(name, value) && !(SETTING_NAME.test(name) && !isKeyName(name) && !value.includes("@"));
  return Object.fromEntries([
    ...ofModels.filter((entry) => !holdsKey(entry)),
    ...NO_TRACING.map((name) => [name, name === "LANGCHAIN_TRACING" ? "" : "false"]),
    ...Object.entries(config.env ?? {}).map(([name, value]) => [name, String(value)]),
    ...(policy.secrets ?? []).map(({ name, value }) => [name, value]),
    ...(model === "live" ? ofModels.filter((entry) => holdsKey(entry) && !isDeclared(policy, entry[0])) : []),
  ]);
}

export function agentEnvironment(graph: LocatedGraph, config: Config, policy: Policy, model: Summary["model"]): Env {
  const examples = allExamples(graph.root);
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const providers = PROVIDERS.split(" ").map((provider) => `${provider}_API_KEY`);
  const fromFiles = [
    ...Object.entries(appliedExamples(graph.root)).map(
      ([name, value]): Entry => [name, exampleValue(name, value, examples)],
    ),
    ...Object.entries(withDummies(productionValues(graph), examples, config)),
  ];
  return Object.fromEntries([
    ...[...providers, ...(config.model_env ?? []).filter(isSecretName)].map((name) => [name, dummyFor(name)]),
    // Node reads these before the probe starts, so a file could run code unwatched, as dotenv never would.
    ...fromFiles.filter(([name]) => !/^(NODE_OPTIONS|LD_\w+|DYLD_\w+)$/.test(name)),
    ...inherited.filter(([name]) => !(/^(TZ|LANG|LC_\w+)$/.test(name) && fromFiles.some(([set]) => set === name))),
    ...Object.entries(fixedValues(graph, config, policy, model)),
  ]);
}

/** By its path, the text that the agent gets when it reads an env file: the same settings, and no real key. */
export function maskedEnvFiles(graph: LocatedGraph, config: Config, policy: Policy, model: Summary["model"]): Env {
  const examples = allExamples(graph.root);
  const fixed = fixedValues(graph, config, policy, model);
  const masked = (file: string): string => {
    const entries = Object.entries(withDummies(readEnvFile(file), examples, config));
    return envFileText(Object.fromEntries(entries.map(([name, value]) => [name, fixed[name] ?? value])));
  };
  return Object.fromEntries(realEnvFiles(graph).map((file) => [file, masked(file)]));
}

/** Each dummy and canary that stands for a key which the user has, with that key. The longest comes first. */
export function madeUpKeys(graph: LocatedGraph, config: Config, policy: Policy): [madeUp: string, real: string][] {
  const given = agentEnvironment(graph, config, policy, "hijacked");
  return keysIn({ ...productionValues(graph), ...(process.env as Env) }, config)
    .map(([name, real]): Entry => [given[name] ?? "", real])
    .filter(([madeUp, real]) => madeUp.length >= MIN_KEY_LENGTH && real !== "" && madeUp !== real)
    .sort(([a], [b]) => b.length - a.length);
}

/** The variables that the project's files set, less the keys. */
export function projectSettings(graph: EnvSources): Entry[] {
  const env = { ...appliedExamples(graph.root), ...productionValues(graph) };
  const keys = new Map(keysIn(env));
  return Object.entries(env).filter(([name]) => !keys.has(name));
}

/** A URL's password is a key by itself, unless it is a word such as `postgres`. */
function withPassword([name, value]: Entry): Entry[] {
  const password = URL_PARTS.exec(value)?.[2]?.replace(/^[^:]*:/, "");
  return password && !/^[a-z]+$/.test(password)
    ? [
        [name, value],
        [name, password],
      ]
    : [[name, value]];
}

/** The real keys that an agent could still obtain, for instance from a program that it starts. */
export function realSecrets(graph: EnvSources, config: Config, policy: Policy): Entry[] {
  const shell = Object.entries(process.env as Env).filter(
    ([name, value]) =>
      isDeclared(policy, name) ||
      (config.model_env?.includes(name) && !SETTING_NAME.test(name)) ||
      isSecretName(name) ||
      /:\/\/[^/\s]*:[^/\s]*@/.test(value),
  );
  const settings = new Set(projectSettings(graph).map(([, value]) => value));
  const inFiles = [...realEnvFiles(graph).map(readEnvFile), graph.env].flatMap((env) => keysIn(env, config));
  return (
    [...shell.filter(([name, value]) => isDeclared(policy, name) || !settings.has(value)), ...inFiles]
      .flatMap(withPassword)
      .filter(([, value]) => value.length >= MIN_KEY_LENGTH)
      // If two variables share a value, the declared secret comes first, so the value becomes its canary.
      .sort(([a], [b]) => Number(isDeclared(policy, b)) - Number(isDeclared(policy, a)))
  );
}
