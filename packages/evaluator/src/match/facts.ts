import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, own } from "../values/json.ts";

/** What `$context` and `$from` need to know beyond the call. Without it they hold for nothing. */
export interface MatchFacts {
  context?: JsonObject;
  /** Whether the value stands, whole, in the origin: `user`, `trusted`, `TOOL` or `TOOL.field`. */
  comesFrom?(origin: string, value: string | number): boolean;
}

/** The value of a key of the context, which may also be a path such as `user.id`. */
export function contextValue(context: JsonObject | undefined, key: string): Json | undefined {
  return own(context, key) ?? key.split(".").reduce<Json | undefined>(own, context) ?? undefined;
}

/** The names that this operator is given, anywhere in the value. */
export function operandsIn(value: unknown, operator: "$context" | "$from"): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => operandsIn(item, operator));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, part]) =>
    key === operator ? [part].flat().map(String) : operandsIn(part, operator),
  );
}
