import { type Config, inputError, type Role, type ToolPolicy } from "@trust-boundary/contract";

export function toolNamed({ tools }: Config, name: string): ToolPolicy {
  const tool = tools?.find((each) => each.name === name);
  if (!tool) throw inputError(name, "is not among the config's tools.");
  return tool;
}

export function roleNamed({ roles }: Config, name: string): Role {
  const role = roles?.find((each) => each.name === name);
  if (!role) throw inputError(name, "is not among the config's roles.");
  return role;
}

/** An accepted risk holds to the end of its last day, in UTC. */
export function isExpired({ until }: { until: string }): boolean {
  return until < new Date().toISOString().slice(0, 10);
}
