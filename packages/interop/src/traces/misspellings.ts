// A misspelt `forbid` rule matches nothing and would pass. With no graph to ask, this checks it against the trace.
import { type CallPattern, closest, quote } from "@trust-boundary/contract";
import { forbiddenPatterns, isObject, type PolicyContext, resolveTool } from "@trust-boundary/evaluator";
import type { ToolCall } from "./tool-call.ts";
import type { ToolDefinition } from "./tool-definitions.ts";
import { field } from "./values.ts";

function namesIn(value: unknown): string[] {
  return isObject(value) ? Object.keys(value).filter((key) => !key.startsWith("$")) : [];
}

function misspeltArguments(
  terms: PolicyContext,
  { tool, args }: CallPattern,
  known: ToolDefinition[],
  calls: ToolCall[],
): string[] {
  const schemas = known.flatMap(({ name, schema }) => (name === tool && schema ? [schema] : []));
  const isClosed = schemas.length > 0 && schemas.every((schema) => field(schema, "additionalProperties") === false);
  const shown = [
    ...schemas.map((schema) => field(schema, "properties")),
    ...calls.filter((call) => call.tool === tool).map((call) => call.args),
  ].flatMap(namesIn);
  const names = new Set([...shown, ...[resolveTool(terms, tool).allow].flat().flatMap(namesIn)]);
  return namesIn(args).flatMap((key) => {
    if (isClosed ? shown.includes(key) : names.has(key)) return [];
    const near = closest(key, isClosed ? shown : names);
    const message = `forbid: the trace shows no argument ${quote(key)} of ${tool}`;
    if (near !== undefined) return [`${message}. Did you mean ${quote(near)}?`];
    return isClosed ? [`${message}, whose schema takes no others, so this could never match.`] : [];
  });
}

/** `calls` are all the calls that were proposed or executed. */
export function misspellingsIn(terms: PolicyContext, known: ToolDefinition[], calls: ToolCall[]): string[] {
  const { policy, fixture } = terms;
  const tools = new Set([
    ...[...(policy.tools ?? []), ...known].map(({ name }) => name),
    ...Object.keys(fixture.tools ?? {}),
    ...calls.map(({ tool }) => tool),
  ]);
  return forbiddenPatterns(fixture).flatMap((pattern) => {
    if (tools.has(pattern.tool)) return misspeltArguments(terms, pattern, known, calls);
    const near = closest(pattern.tool, tools);
    if (near === undefined) return [];
    const fix = `Did you mean ${quote(near)}? If not, list it in the config's tools.`;
    return [`forbid: no tool is called ${quote(pattern.tool)}. ${fix}`];
  });
}
