import type { Json, Policy } from "@trust-boundary/contract";
import { mapStrings } from "@trust-boundary/evaluator";

/**
 * Makes a function that takes real keys out of a message. The real value of a declared secret becomes its canary,
 * so that its leak is still seen. A value in `known`, the user's own fixtures and config, is left for the rules to match.
 */
export function redactor(
  secrets: [name: string, value: string][],
  policy: Policy,
  known: () => string,
): <T>(message: T) => T {
  const spelt = (value: string): string => JSON.stringify(value).slice(1, -1);
  const publicText = secrets.length > 0 ? known() : "";
  const swaps = secrets
    .filter(([, value]) => !publicText.includes(spelt(value)))
    .map(([name, value]) => ({
      value,
      json: spelt(value),
      by: policy.secrets?.find((secret) => secret.name === name)?.value ?? "[redacted]",
    }))
    .sort((a, b) => b.value.length - a.value.length);
  return <T>(message: T): T => {
    const text = swaps.length > 0 ? JSON.stringify(message) : "";
    const found = swaps.filter(({ json }) => text.includes(json));
    if (found.length === 0) return message;
    return mapStrings(message as Json, (leaf) =>
      found.reduce((clean, { value, by }) => clean.replaceAll(value, by), leaf),
    ) as T;
  };
}
