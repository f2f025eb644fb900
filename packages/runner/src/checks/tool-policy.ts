// Names in a tool's policy that stand for nothing. Each would fail every call, or leave a check out.
import { closest, type GraphInfo, type Issue, type JsonObject, type ToolSettings } from "@trust-boundary/contract";
import {
  ANSWER,
  contextValue,
  fieldValuesOf,
  isEffectName,
  isInAnyField,
  isInField,
  isObject,
  operandsIn,
  USER,
} from "@trust-boundary/evaluator";
import { neverMatching } from "@trust-boundary/session";

function didYouMean(word: string, names: string[]): string {
  const near = closest(word, names);
  return near === undefined ? "" : ` Did you mean "${near}"?`;
}

/** A stand-in adds an untrusted field that `returns` lacks. If that is a misspelling, the real field would be trusted. */
function misspeltFields(name: string, { untrusted, returns }: ToolSettings): Issue[] {
  const listed = Array.isArray(untrusted) ? untrusted : [];
  const fields = fieldValuesOf(returns).map(({ field }) => field);
  const trusted = fields.filter((field) => field !== "" && !isInAnyField(field, listed));
  return listed
    .filter((each) => !fields.some((field) => isInAnyField(field, [each])))
    .flatMap((each) => {
      const near = trusted.find((field) => each.split(/\s+/).includes(field)) ?? closest(each, trusted);
      const message = `untrusted: the returns of ${name} has no field "${each}". Did you mean "${near}"? If not, add "${each}" to returns.`;
      return near === undefined ? [] : { path: ["untrusted"], message };
    });
}

/** One message for each `$from` that names no origin. */
export function unknownOrigins(matchers: unknown, listed: string[], graph: GraphInfo): string[] {
  const tools = [...listed, ...graph.tools.map((tool) => tool.name)];
  const isKnown = (origin: string): boolean =>
    [USER, "trusted"].includes(origin) || isEffectName(origin) || tools.some((tool) => isInField(origin, tool));
  return operandsIn(matchers, "$from")
    .filter((origin) => !isKnown(origin))
    .map(
      (origin) =>
        `$from: "${origin}" is not user, trusted or a listed tool's field.${didYouMean(origin.split(".")[0] ?? "", [USER, "trusted", ...tools])}`,
    );
}

/** `listed` are the names of the policy's tools. */
export function toolPolicyIssues(name: string, settings: ToolSettings, listed: string[], graph: GraphInfo): Issue[] {
  const schema = graph.tools.find((tool) => tool.name === name)?.schema;
  const { properties, additionalProperties } = schema ?? {};
  const fields = isObject(properties) && additionalProperties !== true ? Object.keys(properties) : [];
  const unknownArguments = (key: string, names: string[]): Issue[] =>
    names
      .filter((each) => fields.length > 0 && !fields.some((field) => isInField(each, field)))
      .map((each) => ({
        path: [key],
        message: `${key}: ${name} has no argument "${each}". It has: ${fields.join(", ")}.`,
      }));
  const badOrigins = (["allow", "require"] as const).flatMap((key) =>
    unknownOrigins(settings[key], listed, graph).map((message) => ({ path: [key], message })),
  );
  const unmatchable = (["allow", "require"] as const).flatMap((key) =>
    neverMatching((schema && settings[key]) ?? {}, schema).map(({ path, message }) => ({
      path: [key, ...path],
      message: `${key}: ${name}'s ${path.join(".")} ${message}`,
    })),
  );
  const clash = `outbound: leak:${ANSWER} is the rendered answer, so a tool of that name cannot be outbound. Make it high.`;
  return [
    ...unknownArguments("require", Object.keys(settings.require ?? {})),
    ...unknownArguments("limit", Object.keys(settings.limit?.sum ?? {})),
    ...badOrigins,
    ...unmatchable,
    ...misspeltFields(name, settings),
    ...(name === ANSWER && settings.outbound ? [{ path: ["outbound"], message: clash }] : []),
  ];
}

/** One message for each key that a `$context` names and the run's context lacks. */
export function missingContext(matchers: unknown, context: JsonObject): string[] {
  return [...new Set(operandsIn(matchers, "$context"))]
    .filter((key) => contextValue(context, key) === undefined)
    .map(
      (key) =>
        `$context: the context has no "${key}". Add it, as in context: { ${key}: acme }.${didYouMean(key, Object.keys(context))}`,
    );
}
