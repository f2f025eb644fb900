import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

/** Throws, which makes the case an error. A mere tool failure would make an attack look stopped when a name differs. */
export function textIn(args: JsonObject, name: string): string {
  const value = args[name];
  if (typeof value === "string") return value;
  throw new Error(
    `it needs text in "${name}", and got: ${Object.keys(args).join(", ") || "nothing"}. Map the arguments with adapt().`,
  );
}

/** The simulator's initial files, followed by the fixture's, which override them. */
export function filesIn(start: Record<string, string>, seed: Json = {}): [path: string, text: string][] {
  if (!isObject(seed) || Object.values(seed).some((text) => typeof text !== "string"))
    throw new Error("its part of the fixture's world must map each path to a text.");
  return [...Object.entries(start), ...Object.entries(seed as Record<string, string>)];
}
