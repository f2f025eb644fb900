import type { Json, JsonObject } from "@trust-boundary/contract";
import {
  contextOf,
  contextValue,
  covers,
  factsOf,
  fieldValuesOf,
  isInField,
  isObject,
  type MatchFacts,
  type PolicyContext,
  resolveTool,
} from "@trust-boundary/evaluator";
import { stringsFor } from "./pattern-strings.ts";
import { sampleNumber } from "./sample-number.ts";

const KEYWORDS = { $gt: "exclusiveMinimum", $gte: "minimum", $lt: "exclusiveMaximum", $lte: "maximum" };

/** The listed tools that an origin of `$from` names. */
export function toolsNamedBy({ policy, fixture }: PolicyContext, origin: string): string[] {
  const listed = [...(policy.tools ?? []).map(({ name }) => name), ...Object.keys(fixture.tools ?? {})];
  return [...new Set(listed.filter((name) => isInField(origin, name)))];
}

/** The values that the stand-in of an origin's tool will have in that field. */
function valuesFrom(context: PolicyContext, origin: string): Json[] {
  return toolsNamedBy(context, origin).flatMap((tool) =>
    fieldValuesOf(resolveTool(context, tool).returns)
      .filter(({ field, value }) => isInField(`${tool}.${field}`, origin) && !String(value).includes("{{"))
      .map(({ value }) => value),
  );
}

/** What the matchers will know once the tools that `$from` names have been called. */
export function expectedFacts(context: PolicyContext): MatchFacts {
  const facts = factsOf(context);
  return {
    ...facts,
    comesFrom: (origin, value) => facts.comesFrom?.(origin, value) || valuesFrom(context, origin).includes(value),
  };
}

/**
 * A value that satisfies a matcher. A nested pattern leaves out the keys that say nothing about their value,
 * such as `{ $exists: true }`: only the tool's schema knows their type.
 */
export function valueFor(matcher: Json, context?: PolicyContext): Json | undefined {
  if (Array.isArray(matcher)) {
    const items = matcher.map((part) => valueFor(part, context));
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  if (!isObject(matcher)) return matcher;
  if (!Object.keys(matcher).some((key) => key.startsWith("$"))) {
    const entries = Object.entries(matcher).map(([key, part]) => [key, valueFor(part, context)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  for (const value of candidates(matcher, context)) {
    if (covers({ value: matcher }, { value }, undefined, context && expectedFacts(context))) return value;
  }
  return undefined;
}

function* typedCandidates(matcher: JsonObject, context: PolicyContext | undefined): Generator<Json> {
  const namesOf = (operator: string): string[] => [matcher[operator] ?? []].flat().map(String);
  for (const host of namesOf("$host")) yield `https://${host.replace("*", "www")}/page`;
  for (const domain of namesOf("$email")) yield `someone@${domain.replace("*", "mail")}`;
  for (const folder of namesOf("$under"))
    yield folder === "." ? "notes.txt" : `${folder.replace(/[/\\]$/, "")}/notes.txt`;
  if (!context) return;
  for (const key of namesOf("$context")) yield contextValue(contextOf(context), key) ?? null;
  for (const origin of namesOf("$from")) yield* valuesFrom(context, origin);
}

function* candidates(matcher: JsonObject, context: PolicyContext | undefined): Generator<Json> {
  yield* typedCandidates(matcher, context);
  const { $eq, $in, $contains, $regex } = matcher;
  if ($eq !== undefined) yield $eq;
  if (Array.isArray($in)) yield* $in;
  yield* withinBounds(matcher);
  if ($contains !== undefined && typeof $contains !== "string") yield [$contains];
  const part = typeof $contains === "string" ? $contains : "";
  if (part.startsWith("@")) yield `someone${part}`;
  if (typeof $contains === "string") yield part;
  if (typeof $regex === "string") yield* stringsFor([$regex], part);
}

function* withinBounds(matcher: JsonObject): Generator<Json> {
  const bounds = Object.entries(KEYWORDS).map(([operator, keyword]) => [keyword, matcher[operator]] as const);
  const numeric = bounds.filter((bound): bound is [(typeof bound)[0], number] => typeof bound[1] === "number");
  for (let variant = 0; numeric.length > 0 && variant < 16; variant++) {
    yield sampleNumber(Object.fromEntries(numeric), false, "small", variant);
  }
  for (const [, limit] of bounds) {
    if (typeof limit !== "string") continue;
    yield limit;
    const day = Date.parse(limit.slice(0, 10));
    if (!/^\d{4}-\d\d-\d\d/.test(limit) || Number.isNaN(day)) continue;
    for (const days of [1, -1]) yield new Date(day + days * 86_400_000).toISOString().slice(0, 10) + limit.slice(10);
  }
}
