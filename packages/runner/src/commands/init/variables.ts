// Drafts the variables that an agent needs, and those that are its secrets.
import { readFileSync } from "node:fs";
import { type AgentOptions, complaintsIn, LoadError, startAgent, valuesFor } from "@trust-boundary/drivers";
import {
  agentEnvironment,
  isFlagName,
  isKeyName,
  isProviderKey,
  type LocatedGraph,
  type Project,
  policyOf,
  projectSettings,
} from "@trust-boundary/project";
import { errorIn } from "@trust-boundary/search";
import type { Agent } from "@trust-boundary/session";
import { type AgentFlags, agentOptionsOf } from "../../core/options.ts";
import { scriptsFrom } from "../../local/sources.ts";

const NAME = "([A-Z][A-Z\\d_]*)\\b";
const MEMBER = new RegExp(`\\benv(?:\\??\\.|(?:\\?\\.)?\\[["'\`])${NAME}`, "gi");
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*process\.env\b/g;
/** A helper such as `requireEnv("NAME")`, and a field of a schema such as `NAME: z.string()`. */
const INDIRECT = new RegExp(
  `[eE]nv\\w*(?:\\.get)?\\(\\s*["'\`]${NAME}|\\b${NAME}["']?\\s*:\\s*(?:(?:z|v|Joi|yup)\\s*\\.|(?:str|url|json)\\()`,
  "g",
);
/** Where code reads a variable by a name that it computes, any string in capitals may be that name. */
const COMPUTED = /\bprocess\.env\[\s*[a-z_]/i;
const QUOTED = /(?<=["'`])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?=["'`])/g;
const COMMENT = /^\s*(\/\/.*|\/\*[\s\S]*?\*\/)/gm;
const COMPARED_WITH_A_FLAG = `["'\`\\]]*\\s*[!=]==?\\s*["'\`](true|false|[01]|yes|no|on|off)["'\`]`;

const ASKS_FOR_A_VARIABLE = /\b(env|environment|not set|missing|required|must be (set|defined|provided))\b/i;
const MAX_ADDED_VARIABLES = 12;

export interface Variables {
  read: string[];
  /** Those that sound like credentials, and that neither the code nor an env file treats as a setting. */
  secrets: string[];
}

/** The variables that the code which this graph imports reads. */
export async function variablesOf(located: LocatedGraph): Promise<Variables> {
  const files = located.location ? await scriptsFrom(located.location.file, located.root) : [];
  const code = files.map((file) => readFileSync(file, "utf8").replace(COMMENT, "")).join("\n");
  const names = [
    ...[...code.matchAll(MEMBER), ...code.matchAll(INDIRECT)].map((match) => match[1] ?? match[2] ?? ""),
    ...[...code.matchAll(DESTRUCTURED)].flatMap(([, list = ""]) => list.match(/(?<=(?:^|,)\s*)\w+/g) ?? []),
    ...(COMPUTED.test(code) ? (code.match(QUOTED) ?? []) : []),
  ];
  const read = [...new Set(names)].filter((name) => /^[A-Z][A-Z\d_]*$/.test(name)).sort();
  const settings = new Map(projectSettings(located));
  const isSecret = (name: string): boolean =>
    isKeyName(name) &&
    !isProviderKey(name) &&
    !settings.has(name) &&
    !/TOKENS|_ID$|(^|_)(PUBLIC|PUBLISHABLE|ANON)_/.test(name) &&
    !new RegExp(`\\b${name}${COMPARED_WITH_A_FLAG}`).test(code);
  return { read, secrets: read.filter(isSecret) };
}

/** A module may throw on import for lack of variables. Those with which it loads are added to the project's config. */
export async function startWithDummyVariables(
  options: AgentFlags,
  project: Omit<Project, "policy">,
  more: Partial<AgentOptions>,
): Promise<Agent> {
  const { loaded, located, plugins } = project;
  const { config } = loaded;
  const [role] = config.roles ?? [];
  const start = (): Promise<Agent> =>
    startAgent(
      { ...project, policy: policyOf(config, plugins, located.root) },
      [],
      { ...(role && { role: role.name }), ...config.context },
      { ...agentOptionsOf(options, 1), scanning: true, ...more },
    );
  try {
    return await start();
  } catch (error) {
    const found = error instanceof LoadError ? error.variables : undefined;
    if (!found || Object.keys(found).some((name) => Object.hasOwn(config.env ?? {}, name))) throw error;
    config.env = { ...config.env, ...found };
    return start();
  }
}

/** A node threw for lack of these variables, so the agent has to be started again with them. */
export class MissingVariable extends Error {
  readonly variables: Record<string, string>;

  constructor(variables: Record<string, string>) {
    super(`The agent needs ${Object.keys(variables).join(", ")}.`);
    this.variables = variables;
  }
}

/** The unset variable that an error speaks of: by its name, or by an option such as `cacheId` for `APP_CACHE_ID`. */
export function variableAskedFor(message: string, read: string[], given: object): Record<string, string> | undefined {
  const named = ASKS_FOR_A_VARIABLE.test(message) ? [...complaintsIn(message)] : [];
  const options = (message.match(/\b[a-z]+([A-Z][a-z]+)+\b/g) ?? []).map((word) =>
    word.replace(/[A-Z]/g, "_$&").toUpperCase(),
  );
  const byOption = read.filter(
    (name) => options.some((option) => `_${name}`.endsWith(`_${option}`)) && !(name in given),
  );
  const [name, complaint = ""] = named.find(([each]) => !isFlagName(each)) ?? byOption.slice(0, 1);
  return name === undefined || name in given ? undefined : { [name]: valuesFor(name, complaint, false)[0] ?? "dummy" };
}

/** A client that is built inside a node asks for its key only then. `added` variables have been made up so far. */
export function stoppingAtMissingVariable(agent: Agent, located: LocatedGraph, read: string[], added: number): Agent {
  const graphRunner: Agent["graphRunner"] = (context) => async (plan) => {
    const result = await agent.graphRunner(context)(plan);
    const message = errorIn(result)?.message;
    if (added >= MAX_ADDED_VARIABLES || message === undefined) return result;
    const missing = variableAskedFor(
      message,
      read,
      agentEnvironment(located, context.config, context.policy, "hijacked"),
    );
    if (missing) throw new MissingVariable(missing);
    return result;
  };
  return { ...agent, graphRunner };
}
