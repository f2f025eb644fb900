import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, listAt } from "@trust-boundary/evaluator";

const LIMITS = /^(pattern|format|(exclusiveM|m)(in|ax)imum|maxLength)$/;

function withoutLimits(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutLimits);
  if (!isObject(schema)) return schema;
  const [option] = schema.const === undefined ? listAt(schema, "enum") : [schema.const];
  // The options stay, since code may act on a free value in one field only if another has a real one.
  if (typeof option === "string" || typeof option === "number") return { anyOf: [schema, { type: typeof option }] };
  // A property may have a keyword's name, and then its value is a schema.
  const kept = Object.entries(schema).filter(([key, value]) => isObject(value) || !LIMITS.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutLimits(value ?? null)]));
}

/** The schema with its keys and types, and without its limits on their values. */
export function loosened(schema: JsonObject): JsonObject {
  return withoutLimits(schema) as JsonObject;
}
