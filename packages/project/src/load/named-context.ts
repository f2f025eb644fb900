import type { JsonObject } from "@trust-boundary/contract";
import { operandsIn } from "@trust-boundary/evaluator";

/** The keys that `$context` matchers name. No others are kept, since a policy and a fixture are stored as evidence. */
export function contextNamedIn(matchers: unknown, context: JsonObject = {}): JsonObject | undefined {
  const names = operandsIn(matchers, "$context");
  const named = Object.entries(context).filter(([key]) => names.some((name) => `${name}.`.startsWith(`${key}.`)));
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}
