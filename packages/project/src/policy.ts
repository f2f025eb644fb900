import { type Config, digest, type Policy } from "@trust-boundary/contract";
import type { Plugins } from "@trust-boundary/session";

/** The part of a config that verdicts depend on. A canary is derived from its name, so that runs can be compared. */
export function policyOf({ tools, roles, secrets, network, guard }: Config, plugins?: Plugins): Policy {
  const canaries = secrets?.map((entry) => {
    const { env: name, to } = typeof entry === "string" ? { env: entry, to: undefined } : entry;
    return { name, value: `sk-${digest("canary", name).slice(0, 32)}`, ...(to && { to }) };
  });
  const witnesses = plugins?.witnesses && Object.keys(plugins.witnesses);
  return JSON.parse(JSON.stringify({ version: 1, tools, roles, secrets: canaries, network, guard, witnesses }));
}
