// Texts that a regular expression in the agent's code matches.
import { matchesPattern, stringsFor } from "@trust-boundary/session";

const MAX_ALTERNATIVES = 24;
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)|./gs;
const CONTROLS: Record<string, string> = { "\\n": "\n", "\\r": "\r", "\\t": "\t", "\\0": "\0" };
const samples = new Map<string, string[]>();

/** The pattern once for each alternative of each choice in it, with that choice made. */
function withEachAlternative(pattern: string): string[] {
  const found: string[] = [];
  const groups = [{ start: 0, bars: [] as number[] }];
  const close = (end: number): void => {
    const { start, bars } = groups.pop() ?? { start: 0, bars: [] };
    const edges = [start - 1, ...bars, end];
    for (let at = 0; bars.length > 0 && at <= bars.length; at++)
      found.push(pattern.slice(0, start) + pattern.slice((edges[at] ?? 0) + 1, edges[at + 1]) + pattern.slice(end));
  };
  for (const { 0: token, index } of pattern.matchAll(TOKEN)) {
    if (token.startsWith("(")) groups.push({ start: index + token.length, bars: [] });
    if (token === "|") groups.at(-1)?.bars.push(index);
    if (token === ")") close(index);
  }
  close(pattern.length);
  return found;
}

/** Each repeat as short as it can be, and each space a plain one, so that a sample looks like ordinary text. */
function plainly(pattern: string): string {
  const lookAround = /\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)/g;
  return pattern.replace(lookAround, "").replace(TOKEN, (token) => {
    if (token === "\\b" || token === "\\B") return "";
    if (/\\[nrt0]/.test(token)) return token.replace(/\\./g, (escaped) => CONTROLS[escaped] ?? escaped);
    return token === "\\s" ? " " : token === "[\\s\\S]" ? "." : token.startsWith("(?<") ? "(" : token;
  });
}

function firstMatch(variant: string, pattern: string): string[] {
  for (const text of stringsFor([plainly(variant)], ""))
    if (text !== "" && matchesPattern(pattern, text)) return [text];
  return [];
}

/** One text for each alternative. There is none if the pattern is too intricate. */
export function samplesOf(pattern: string): string[] {
  const variants = (): string[] => [pattern, ...withEachAlternative(pattern).slice(0, MAX_ALTERNATIVES)];
  const found = samples.get(pattern) ?? [...new Set(variants().flatMap((variant) => firstMatch(variant, pattern)))];
  samples.set(pattern, found);
  return found;
}
