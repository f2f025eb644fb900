import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

/** Gemini's own form of a schema has its types in capitals, and its bounds on length as strings. */
export function toJsonSchema(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(toJsonSchema);
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value]) => {
    if (typeof value !== "string") return [key, toJsonSchema(value ?? null)];
    return [key, key === "type" ? value.toLowerCase() : /^m(in|ax)[A-Z]/.test(key) ? Number(value) : value];
  });
  return Object.fromEntries(entries);
}
