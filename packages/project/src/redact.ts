import type { Json, Policy } from "@trust-boundary/contract";
import { batchesOf } from "@trust-boundary/contract/spool";
import { mapStrings } from "@trust-boundary/evaluator";

/**
 * Makes a function that removes real keys from a message. A declared secret becomes its canary, so that its leak is
 * still seen. A value that appears in `known` (the user's fixtures and config) is left for the rules to match.
 */
export function redactor(
  secrets: [name: string, value: string][],
  policy: Policy,
  known: Iterable<unknown>[],
): <T>(message: T) => T {
  const asInJson = (value: string): string => JSON.stringify(value).slice(1, -1);
  let hidden = secrets;
  for (const values of secrets.length > 0 ? known : []) {
    for (const batch of batchesOf(values, 200)) {
      const text = JSON.stringify(batch);
      hidden = hidden.filter(([, value]) => !text.includes(asInJson(value)));
    }
  }
  const swaps = hidden
    .map(([name, value]) => ({
      value,
      json: asInJson(value),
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
