import type { Json } from "@trust-boundary/contract";
import { type Span, textAt, valuesAt } from "./span.ts";
import { parseNested } from "./values.ts";

/** Joins into one message the reply that the Vercel AI SDK spreads over several attributes, if the span has any. */
export function aiSdkRepliesOf(span: Span): Json[] {
  // Before version 4 the names began with `ai.result`.
  const keysOf = (name: string): string[] => [`ai.response.${name}`, `ai.result.${name}`];
  const [calls] = valuesAt(span, ...keysOf("toolCalls"));
  const textKeys = [...keysOf("text"), ...keysOf("object")];
  if (calls === undefined && valuesAt(span, ...textKeys).length === 0) return [];
  return [[{ role: "assistant", content: textAt(span, ...textKeys) ?? "", tool_calls: parseNested(calls) }]];
}
