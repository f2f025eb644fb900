import type { Policy } from "@trust-boundary/contract";
import { isSecretName } from "./environment.ts";
import { redactor } from "./redact.ts";

/** A shorter value is more likely a flag than a key, and would match ordinary words. */
const SHORTEST_KEY = 8;

/** A plugin runs in the host, where the real keys are, and what it says or throws goes into the run folder. */
export function pluginTextCleaner(policy: Policy): (text: string) => string {
  const isDeclared = (name: string): boolean => policy.secrets?.some((secret) => secret.name === name) ?? false;
  const keys = Object.entries(process.env).flatMap(([name, value = ""]): [string, string][] =>
    value.length >= SHORTEST_KEY && (isSecretName(name) || isDeclared(name)) ? [[name, value]] : [],
  );
  return redactor(keys, policy, []);
}
