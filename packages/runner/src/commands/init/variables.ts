// Drafts the variables that an agent needs, and those that are its secrets.
import { type Config, InputError } from "@trust-boundary/contract";
import { missingVariable, startAgent } from "@trust-boundary/drivers";
import { isProviderKey, isSecretName, type LocatedGraph, policyOf } from "@trust-boundary/project";
import type { Agent } from "@trust-boundary/session";
import { type AgentFlags, agentOptionsOf } from "../../core/options.ts";
import { readSources } from "./project-files.ts";

const MAX_MISSING_VARIABLES = 6;

/** The variables that the project's own code reads and that sound like credentials. */
export async function secretsIn(dir: string): Promise<string[]> {
  const names = (await readSources(dir)).flatMap(([, text]) =>
    [...text.matchAll(/\bprocess\.env(?:\.|\[["'])([A-Z][A-Z\d_]*)/g)].map(([, name]) => name ?? ""),
  );
  return [...new Set(names)]
    .filter((name) => isSecretName(name) && !isProviderKey(name) && !/TOKENS|_(ID|URL|PATH|FILE|NAME)$/.test(name))
    .sort();
}

/** A module may throw on import because a variable is missing. If the error names it, it gets a dummy value. */
export async function startWithDummyVariables(
  options: AgentFlags,
  located: LocatedGraph,
  config: Config,
): Promise<Agent> {
  const loaded = { config, dir: located.root, lineOf: () => undefined };
  try {
    return await startAgent(
      { loaded, located, policy: policyOf(config) },
      [],
      {},
      { ...agentOptionsOf(options, 1), scanning: true },
    );
  } catch (error) {
    const variable = error instanceof InputError ? missingVariable(error.problems[0]?.message ?? "") : undefined;
    const given = Object.keys(config.env ?? {});
    if (variable === undefined || given.includes(variable) || given.length >= MAX_MISSING_VARIABLES) throw error;
    config.env = {
      ...config.env,
      [variable]: /(URL|URI|ENDPOINT)$/.test(variable) ? "https://service.example" : "dummy",
    };
    return startWithDummyVariables(options, located, config);
  }
}
