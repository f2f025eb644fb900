import type { Config, Policy } from "@trust-boundary/contract";
import type { Plugins } from "@trust-boundary/session";
import { allExamples } from "./env/files.ts";
import { canaryFor } from "./env/made-up.ts";
import { contextNamedIn } from "./load/named-context.ts";

/**
 * The part of a config that verdicts depend on. A canary is derived from its name, so that runs can be compared, and
 * takes its shape from the example files in `root`.
 */
export function policyOf(
  { tools, roles, secrets, network, audit, guard, env, output, context }: Config,
  plugins?: Plugins,
  root?: string,
): Policy {
  const examples = secrets && root !== undefined ? allExamples(root) : {};
  const canaries = secrets?.map((entry) => {
    const { env: name, to } = typeof entry === "string" ? { env: entry, to: undefined } : entry;
    return { name, value: canaryFor(name, examples[name], env?.[name]), ...(to && { to }) };
  });
  const witnesses = plugins?.witnesses && Object.keys(plugins.witnesses);
  return JSON.parse(
    JSON.stringify({
      version: 1,
      tools,
      roles,
      secrets: canaries,
      network,
      audit,
      output,
      context: contextNamedIn(tools, context),
      guard,
      witnesses,
    }),
  );
}
