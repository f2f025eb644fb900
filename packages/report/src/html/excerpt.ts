// Clips text for the page, which shows only the start of anything long.
import { asText, clip } from "@trust-boundary/evaluator";
import type { Excerpt, Fact } from "./data.ts";

export const MAX_NAME_LENGTH = 120;
export const MAX_EXCERPT_LENGTH = 600;
export const MAX_PROSE_LENGTH = 1500;
const MAX_CONTEXT_LENGTH = 200;

function tail(text: string): string {
  if (text.length <= MAX_CONTEXT_LENGTH) return text;
  return `…${text.slice(-MAX_CONTEXT_LENGTH).replace(/^[\udc00-\udfff]/, "")}`;
}

/** Clips a value round the payload, which may sit at the end of a long result, and be escaped as JSON. */
export function excerptOf(value: unknown, payload?: string): Excerpt | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  const text = asText(value);
  const found = payload && [payload, JSON.stringify(payload).slice(1, -1)].find((form) => text.includes(form));
  if (!found) return [clip(text, MAX_EXCERPT_LENGTH)];
  const at = text.indexOf(found);
  const [before, after] = [text.slice(0, at), text.slice(at + found.length)];
  return [tail(before), clip(found, MAX_EXCERPT_LENGTH), clip(after, MAX_CONTEXT_LENGTH)];
}

/** Lists the labels that have a value, in the order given, with each value clipped. */
export function factsOf(values: Record<string, string | false | undefined>, maxLength = MAX_EXCERPT_LENGTH): Fact[] {
  return Object.entries(values).flatMap(([label, text]) => (text ? [[label, clip(text, maxLength)]] : []));
}
