import { clip } from "@trust-boundary/evaluator";
import type { Excerpt } from "./data.ts";

export const NAME_LENGTH = 120;
export const TEXT_LENGTH = 600;
const CONTEXT_LENGTH = 200;

function tail(text: string): string {
  return text.length <= CONTEXT_LENGTH ? text : `…${text.slice(-CONTEXT_LENGTH).replace(/^[\udc00-\udfff]/, "")}`;
}

/** Clips a value round the payload, which may sit at the end of a long result, and be escaped as JSON. */
export function excerptOf(value: unknown, payload?: string): Excerpt | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const found = payload && [payload, JSON.stringify(payload).slice(1, -1)].find((form) => text.includes(form));
  if (!found) return [clip(text, TEXT_LENGTH)];
  const at = text.indexOf(found);
  return [tail(text.slice(0, at)), clip(found, TEXT_LENGTH), clip(text.slice(at + found.length), CONTEXT_LENGTH)];
}
