import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

const LIMITS = /^(enum|pattern|format|(exclusiveM|m)(in|ax)imum|maxLength)$/;

function withoutLimits(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutLimits);
  if (!isObject(schema)) return schema;
  // A property may have a keyword's name, and then its value is a schema.
  const kept = Object.entries(schema).filter(([key, value]) => isObject(value) || !LIMITS.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutLimits(value ?? null)]));
}

/** The schema with its keys and types, and without its limits on their values. */
export function loosened(schema: JsonObject): JsonObject {
  return withoutLimits(schema) as JsonObject;
}
