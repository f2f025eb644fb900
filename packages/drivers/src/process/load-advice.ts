// When a graph does not load, this looks for variables with which it does, by loading it again. So a line that the
// error offers is known to work.
import type { Config } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { agentEnvironment, isFlagName, policyOf } from "@trust-boundary/project";
import type { AgentBackend, AgentOptions, BackendOptions } from "../core/types.ts";
import { type LoadAdvice, LoadError } from "./load-error.ts";
import { complaintsIn, listsEachVariable, valuesFor } from "./variable-errors.ts";

type Env = Record<string, string>;
/** Resolves to the reason why the graph did not load with these variables, if it did not. */
type TryLoad = (variables: Env) => Promise<string | undefined>;

const MAX_LOADS = 24;
/** After this many values in a row have left the error as it was, it is not about them. */
const MAX_UNCHANGED = 4;

/**
 * Undoes each guess that the graph loads without: first the variable, and failing that, a value other than its
 * likeliest. A needless variable could switch a guard on or off.
 */
async function onlyNeeded(variables: Env, doubted: string[], likeliest: Env, tryLoad: TryLoad): Promise<Env> {
  let kept = variables;
  const flagsFirst = doubted.toReversed().sort((a, b) => Number(isFlagName(b)) - Number(isFlagName(a)));
  for (const name of flagsFirst.slice(0, MAX_LOADS)) {
    const { [name]: _, ...rest } = kept;
    if (Object.keys(rest).length > 0 && (await tryLoad(rest)) === undefined) kept = rest;
  }
  for (const [name, value] of Object.entries(likeliest)) {
    const isSettled = !(name in kept) || kept[name] === value;
    if (!isSettled && (await tryLoad({ ...kept, [name]: value })) === undefined) kept = { ...kept, [name]: value };
  }
  return kept;
}

/** `unset` has the variables to try for an error that names none. The result has no reason if the graph loaded. */
export async function findVariables(
  first: string,
  { secrets, unset }: { secrets: string[]; unset: string[] },
  tryLoad: TryLoad,
): Promise<{ variables: Env; reason?: string }> {
  const variables: Env = {};
  /** The best value by what was said of the variable by name. */
  const likeliest: Env = {};
  const said = new Map<string, string>();
  const tried = new Set<string>();
  const doubted = new Set<string>();
  let reason = first;
  for (let loads = 0, unchanged = 0; loads < MAX_LOADS && unchanged < MAX_UNCHANGED; loads++) {
    const named = complaintsIn(reason);
    const untried = unset.filter((name) => !(name in variables));
    // An error that names no variable is about one that is still unset, or else about one that was made up.
    const suspects = named.size > 0 ? [...named.keys()] : untried.length > 0 ? untried : Object.keys(variables);
    const before = tried.size;
    for (const name of suspects) {
      const isSecret = secrets.includes(name);
      said.set(name, `${said.get(name) ?? ""} ${named.get(name) ?? reason}`);
      const value = valuesFor(name, said.get(name) ?? "", isSecret).find((each) => !tried.has(`${name}=${each}`));
      if (value === undefined) continue;
      if (named.has(name)) likeliest[name] = value;
      else likeliest[name] ??= valuesFor(name, "", isSecret)[0] ?? value;
      const isSure = named.has(name) && (named.size === 1 || listsEachVariable(reason));
      if (!isSure && !(name in variables)) doubted.add(name);
      tried.add(`${name}=${value}`);
      variables[name] = value;
    }
    if (tried.size === before) break;
    const next = await tryLoad(variables);
    if (next === undefined) return { variables: await onlyNeeded(variables, [...doubted], likeliest, tryLoad) };
    unchanged = next === reason ? unchanged + 1 : 0;
    reason = next;
  }
  return { variables, reason };
}

/** YAML does not allow a second `env`, so the line holds the config's own variables too. */
function adviceFor(variables: Env, { env }: Config): LoadAdvice {
  const pairs = Object.entries({ ...env, ...variables }).map(
    ([name, value]) => `${/^\w+$/.test(name) ? name : JSON.stringify(name)}: ${JSON.stringify(value)}`,
  );
  const where = env ? `in place of the config's "env"` : "in the config";
  return { variables, text: `It loads with this line ${where}: env: { ${pairs.join(", ")} }` };
}

export async function startWithAdvice(
  setup: BackendOptions,
  start: (setup: BackendOptions) => Promise<AgentBackend>,
): Promise<AgentBackend> {
  let needsListing = false;
  const onUnlistedServer: AgentOptions["onUnlistedServer"] = (server) => {
    needsListing = true;
    setup.options.onUnlistedServer?.(server);
  };
  const { project } = setup;
  const options = { ...setup.options, onUnlistedServer };
  const { loaded, located, policy, plugins } = project;
  const tryLoad: TryLoad = async (variables) => {
    const config = { ...loaded.config, env: { ...loaded.config.env, ...variables } };
    const tried = { ...project, loaded: { ...loaded, config }, policy: policyOf(config, plugins, located.root) };
    try {
      (await start({ ...setup, project: tried, options: { ...options, workers: 1 } })).close();
      return undefined;
    } catch (error) {
      if (!(error instanceof LoadError) || options.signal?.aborted) throw error;
      // More variables could only make the agent skip the server, and so lose its tools.
      if (needsListing) throw error;
      return error.reason;
    }
  };
  try {
    return await start({ ...setup, options });
  } catch (error) {
    if (!(error instanceof LoadError) || !error.mayNeedVariables || needsListing || options.signal?.aborted)
      throw error;
    const given = agentEnvironment(located, loaded.config, policy, "hijacked");
    const unset = (options.variables ?? []).filter((name) => !given[name] && !isFlagName(name));
    const secrets = (policy.secrets ?? []).map(({ name }) => name);
    const { variables, reason } = await findVariables(error.reason, { secrets, unset }, tryLoad);
    if (reason === error.reason) throw error;
    const further = `With made-up values for ${Object.keys(variables).join(", ")}, it fails with: ${clip(reason ?? "", 600)}`;
    const advice = reason === undefined ? adviceFor(variables, loaded.config) : { text: further };
    throw new LoadError({ kind: "crash", message: error.reason }, error.location, options, advice);
  }
}
