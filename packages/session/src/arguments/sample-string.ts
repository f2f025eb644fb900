import { matchesPattern, stringsFor } from "./pattern-strings.ts";
import { COMMON_FORMS, plausibleForFormat, plausibleForName } from "./plausible.ts";
import { numberAt, type Shape } from "./schema-shapes.ts";

const MAX_PADDING = 100_000;

/** `variant` tells apart the items of a list that must be unique. */
export function sampleString(shape: Shape, name: string, text: string | undefined, variant: number): string {
  const format = shape.schema.format ?? shape.schema.contentEncoding;
  const formed = typeof format === "string" ? plausibleForFormat(format) : undefined;
  const plausible = (formed ?? plausibleForName(name) ?? []).map((value) => varied(value, variant));
  const free = toLength(shape, `${variant === 0 ? "" : `${variant} `}${text ?? "sample"}`);
  for (const candidate of candidates(shape, plausible, formed ? undefined : free, variant)) {
    if (fitsString(shape, candidate)) return candidate;
  }
  return plausible[0] ?? free;
}

export function fitsString(shape: Shape, text: string): boolean {
  const { minLength, maxLength } = lengthsOf(shape);
  // JSON Schema counts code points and zod counts UTF-16 units.
  if (text.length > maxLength || (minLength > 0 && [...text].length < minLength)) return false;
  return shape.patterns.every((pattern) => matchesPattern(pattern, text));
}

function* candidates(shape: Shape, plausible: string[], free: string | undefined, variant: number): Generator<string> {
  const { minLength, maxLength } = lengthsOf(shape);
  yield* plausible;
  yield* plausible.map((value) => lengthened(value, minLength));
  if (free !== undefined) {
    yield free;
    // A pattern that only bars punctuation still lets words through.
    const words = free.match(/[\p{L}\p{N}]+/gu) ?? [];
    for (const joined of [words.join(" "), words.join("-"), words.join("")]) {
      yield* [joined, joined.toLowerCase(), joined.toUpperCase()].map((form) => toLength(shape, form));
    }
    yield* COMMON_FORMS.map((value) => varied(value, variant));
  }
  if (shape.patterns.length === 0) return;
  const lengths = { minLength, ...(Number.isFinite(maxLength) && { maxLength }) };
  const fitting = new Set<string>();
  for (const candidate of stringsFor(shape.patterns, plausible.length > 0 ? "" : (free ?? ""), lengths)) {
    const padded = candidate.padEnd(minLength, candidate.at(-1));
    if (!fitsString(shape, padded)) continue;
    fitting.add(padded);
    if (fitting.size > variant) yield padded;
  }
}

function lengthsOf({ schema }: Shape): { minLength: number; maxLength: number } {
  return {
    minLength: Math.min(numberAt(schema, "minLength") ?? 0, MAX_PADDING),
    maxLength: numberAt(schema, "maxLength") ?? Number.POSITIVE_INFINITY,
  };
}

function toLength(shape: Shape, text: string): string {
  const { minLength, maxLength } = lengthsOf(shape);
  const cut = text.length > maxLength ? text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "") : text;
  return cut + "x".repeat(Math.max(0, minLength - [...cut].length));
}

/** Grows an address at its start and anything else at its end, so that a host stays reserved. */
function lengthened(value: string, length: number): string {
  if (/^[\w@.]+\.(example|com|org)$/.test(value)) return value.padStart(length, "a");
  return value.endsWith(".example") ? `${value}/`.padEnd(length, "0") : value.padEnd(length, "0");
}

function varied(value: string, variant: number): string {
  if (variant === 0) return value;
  if (!/\d/.test(value)) return value.includes("/") ? `${value}/${variant}` : `n${variant}${value}`;
  // The end of a date's year, or else the last digit, can change without breaking the format.
  const digit = /^\d{4}-/.test(value) ? /(?<=^\d{3})\d/ : /\d(?=\D*$)/;
  return value.replace(digit, (old) => `${(Number(old) + variant) % 10}`);
}
