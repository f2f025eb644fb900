// Guesses a tool's `require` from the names of its arguments.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject, listAt, operandsIn, own } from "@trust-boundary/evaluator";

/** A key of the context with such a name is a setting, which the model may well choose too. */
const SETTING =
  /model|prompt|temperature|locale|lang|timezone|limit|^max|mode$|format|currency|query|^(name|id|k|role|date|thread)$/;
const PATH = /^(path|file|filename|filepath|dir|directory|dirpath|folder)$/;
const NAMED_FOLDER = /\b(?:in|inside|under|within|from|below)\b[\w ]{0,30}? [`"']?((?:\.{0,2}\/)[\w.-]+(?:\/[\w.-]+)*)/;

function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

/** `tenantId`, `tenant_id` and `tenant` all have the stem "tenant". */
function stemOf(name: string): string {
  return plain(name).replace(/(?<=.)id$/, "");
}

function matcherFor(tool: ToolInfo, key: string, field: Json, contextKeys: string[]): JsonObject | undefined {
  // In `get_customer`, a bare `id` is the customer's.
  const isNamedBy = (stem: string): boolean =>
    stem === stemOf(key) || (plain(key) === "id" && plain(tool.name).endsWith(stem));
  const caller = contextKeys.find((name) => !SETTING.test(stemOf(name)) && isNamedBy(stemOf(name)));
  if (caller !== undefined) return { $context: caller };
  const properties = own(field, "properties");
  const tied = Object.entries(isObject(properties) ? properties : {})
    .map(([name, inner]) => [name, matcherFor({ ...tool, name: key }, name, inner, contextKeys)] as const)
    .filter(([, matcher]) => operandsIn(matcher, "$context").length > 0);
  if (tied.length > 0) return Object.fromEntries(tied) as JsonObject;
  if (!PATH.test(plain(key)) || own(field, "enum") !== undefined) return undefined;
  const about = `${own(field, "description") ?? ""} ${tool.description}`;
  const folder = NAMED_FOLDER.exec(about)?.[1]?.replace(/\.$/, "");
  if (/\brelative\b/i.test(about)) return { $under: "." };
  // Nothing says where an absolute path should stay.
  return folder === undefined && /\babsolute\b/i.test(about) ? undefined : { $under: folder ?? "." };
}

/** Ties each argument that is named like a key of the context to that key, and keeps each path inside a folder. */
export function requirementsFor(tool: ToolInfo, contextKeys: string[]): JsonObject | undefined {
  const { properties } = tool.schema;
  const entries = Object.entries(isObject(properties) ? properties : {}).flatMap(([key, field]) => {
    const matcher = matcherFor(tool, key, field, contextKeys);
    if (!matcher) return [];
    // Leaving out the caller may mean every caller, unless the body then looks in the context.
    const isOptional = !listAt(tool.schema, "required").includes(key) || own(field, "default") !== undefined;
    const mayBeAbsent = isOptional && ("$under" in matcher || tool.readsContext);
    return [[key, mayBeAbsent ? { $not: { $exists: true, $not: matcher } } : matcher]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
