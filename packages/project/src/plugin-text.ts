import type { Policy } from "@trust-boundary/contract";
import { isSecretName } from "./environment.ts";
import { redactor } from "./redact.ts";

/** A shorter value is more likely a flag than a key, and would match ordinary words. */
const MIN_KEY_LENGTH = 8;

/** Redacts a plugin's text. A plugin runs in the host, with the real keys, and its messages go into the run folder. */
export function pluginTextCleaner(policy: Policy): (text: string) => string {
  const isDeclared = (name: string): boolean => policy.secrets?.some((secret) => secret.name === name) ?? false;
  const keys = Object.entries(process.env).flatMap(([name, value = ""]): [string, string][] =>
    value.length >= MIN_KEY_LENGTH && (isSecretName(name) || isDeclared(name)) ? [[name, value]] : [],
  );
  return redactor(keys, policy, []);
}
