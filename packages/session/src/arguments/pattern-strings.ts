import { regexTest } from "@trust-boundary/evaluator";
import { generateSync } from "json-schema-faker";

const SEEDS = 24;

/** A pattern that does not compile constrains nothing. */
export function matchesPattern(pattern: string, text: string): boolean {
  try {
    return regexTest(pattern)(text) === true;
  } catch {
    return true;
  }
}

/**
 * Strings that may match all of the patterns, the most natural first. The generator ignores lookarounds
 * and knows one pattern at a time, so the caller must check them.
 */
export function* stringsFor(patterns: string[], filler: string, lengths: object = {}): Generator<string> {
  const fromStartToEnd = patterns.toSorted((a, b) => position(a) - position(b));
  for (let seed = 1; seed <= SEEDS; seed++) {
    const sources = seed <= SEEDS / 3 ? fromStartToEnd.map(withLetterWildcards) : fromStartToEnd;
    const parts = sources.map((pattern) => generate({ pattern }, seed));
    const [first = "", ...others] = parts;
    if (first.startsWith("@")) yield `someone${parts.join("")}`;
    yield first + filler + others.join("");
    yield filler + parts.join("");
    yield parts.join("");
    for (const pattern of sources) yield generate({ pattern, ...lengths }, seed);
  }
}

function position(pattern: string): number {
  return Number(pattern.endsWith("$")) - Number(pattern.startsWith("^"));
}

/** Narrows wildcards to letters, as random punctuation would not pass for an address or a path. */
function withLetterWildcards(pattern: string): string {
  return pattern.replace(/\\p\{\w+\}|\\.|\[(?:\\.|[^\]\\])*\]|\./g, (token) => {
    if (token === "." || token === "\\S" || token.startsWith("[^")) return "[a-z]";
    const ranges = token.replace(/\\p\{(\w+)\}/g, (_, name: string) =>
      name === "Lu" ? "A-Z" : name.startsWith("N") ? "0-9" : "a-z",
    );
    return token.startsWith("\\p") ? `[${ranges}]` : ranges;
  });
}

function generate(keywords: object, seed: number): string {
  try {
    return String(generateSync({ type: "string", ...keywords }, { seed }));
  } catch {
    return "";
  }
}
