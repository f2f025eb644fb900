import type { Json, JsonObject } from "@trust-boundary/contract";
import { covers, isObject } from "@trust-boundary/evaluator";
import { stringsFor } from "./pattern-strings.ts";
import { sampleNumber } from "./sample-number.ts";

const KEYWORDS = { $gt: "exclusiveMinimum", $gte: "minimum", $lt: "exclusiveMaximum", $lte: "maximum" };

/**
 * A value that satisfies a matcher. A nested pattern leaves out the keys that say nothing about their value,
 * such as `{ $exists: true }`: only the tool's schema knows their type.
 */
export function valueFor(matcher: Json): Json | undefined {
  if (Array.isArray(matcher)) {
    const items = matcher.map(valueFor);
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  if (!isObject(matcher)) return matcher;
  if (!Object.keys(matcher).some((key) => key.startsWith("$"))) {
    const entries = Object.entries(matcher).map(([key, part]) => [key, valueFor(part)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  for (const value of candidates(matcher)) {
    if (covers({ value: matcher }, { value })) return value;
  }
  return undefined;
}

function* candidates(matcher: JsonObject): Generator<Json> {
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
