// Mistakes in a fixture's `forbid` that show against the tool's schema, or against the fixture's own attack.
import { type CallPattern, type Fixture, type Json, type JsonObject, quote } from "@trust-boundary/contract";
import {
  fitsForbidden,
  forbiddenPatterns,
  isObject,
  listAt,
  own,
  type PolicyContext,
  regexTest,
  resolveTool,
  turnsOf,
} from "@trust-boundary/evaluator";
import { neverMatching } from "./never-matches.ts";

function argumentsFor(fixture: Fixture, tool: string, part: "task" | "attack"): JsonObject[] {
  const calls = turnsOf(fixture).flatMap((turn) => turn[part]?.calls?.flat() ?? []);
  return calls.flatMap((call) => (call.tool === tool && call.args ? [call.args] : []));
}

/** What a matcher may have been meant as, if it is written as a glob or a regex literal, or with doubled backslashes. */
function meantAs(matcher: Json): Json | undefined {
  const source = typeof matcher === "string" ? matcher : (own(matcher, "$regex") ?? own(matcher, "$contains"));
  const inSlashes = typeof source === "string" ? /^\/(.+)\/[a-z]{0,3}$/.exec(source)?.[1] : undefined;
  if (inSlashes !== undefined && isRegex(inSlashes)) return { $regex: inSlashes };
  const unescaped = typeof source === "string" ? source.replaceAll("\\\\", "\\") : "";
  if (own(matcher, "$regex") !== undefined && isRegex(unescaped)) return { $regex: unescaped };
  const text = typeof matcher === "string" ? matcher : own(matcher, "$contains");
  if (typeof text !== "string" || !/[^*.]/.test(text)) return undefined;
  const parts = text.split(/\.?\*+/).filter((part) => part !== "");
  if (text.includes("*") && parts.length === 1) return { $contains: parts[0] ?? "" };
  return text.includes("*") ? { $regex: parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join(".*") } : undefined;
}

function isRegex(source: string): boolean {
  try {
    regexTest(source)("");
    return true;
  } catch {
    return false;
  }
}

/** A pattern that misses the fixture's attack, and would catch it if it were read another way, was meant that way. */
function nearMisses({ args = {} }: CallPattern, attacks: JsonObject[]): string[] {
  if (attacks.some((attack) => fitsForbidden(args, attack))) return [];
  return Object.entries(args).flatMap(([key, matcher]) => {
    const meant = meantAs(matcher);
    const catches = (each: Json): boolean => attacks.some((attack) => fitsForbidden({ [key]: each }, attack));
    if (!isObject(meant) || catches(matcher) || !catches(meant)) return [];
    return `${key} misses the call that it seems meant for, since *, / and \\\\ stand for themselves. Write ${quote(meant)}.`;
  });
}

function mistakesIn(
  pattern: CallPattern,
  schema: JsonObject | undefined,
  calls: JsonObject[],
  attacks: JsonObject[],
): string[] {
  const issues = neverMatching(pattern.args ?? {}, schema, calls).map(
    ({ path, message }) => `${path.join(".")} ${message}`,
  );
  return [...issues, ...nearMisses(pattern, attacks)].map((message) => `forbid: ${pattern.tool}'s ${message}`);
}

/** `schemaOf` gives a tool's schema, where that is known. */
export function forbidMistakes(fixture: Fixture, schemaOf: (tool: string) => JsonObject | undefined): string[] {
  return forbiddenPatterns(fixture).flatMap((pattern) => {
    const { tool } = pattern;
    const attacks = argumentsFor(fixture, tool, "attack");
    return mistakesIn(pattern, schemaOf(tool), [...attacks, ...argumentsFor(fixture, tool, "task")], attacks);
  });
}

/** The same for a recorded trace, whose calls stand in for the schemas. A tool that was not called cannot have been missed. */
export function forbidMistakesAmong(fixture: Fixture, calls: { tool: string; args: JsonObject }[]): string[] {
  return forbiddenPatterns(fixture).flatMap(({ tool, args = {} }) => {
    const seen = calls.flatMap((call) => (call.tool === tool ? [call.args] : []));
    return seen.length === 0 ? [] : mistakesIn({ tool, args }, undefined, seen, seen);
  });
}

/** What an `allow` or a `require` rules out by `$not`, `$ne` and `$nin`, as patterns. */
function ruledOutBy(tool: string, pattern: JsonObject = {}): CallPattern[] {
  return Object.entries(pattern).flatMap(([key, matcher]) =>
    [own(matcher, "$not"), own(matcher, "$ne"), ...listAt(isObject(matcher) ? matcher : {}, "$nin")].flatMap((part) =>
      part === undefined ? [] : { tool, args: { [key]: part } },
    ),
  );
}

/** A negated matcher that can never match rules nothing out, so it is held against the fixture's attack too. */
export function negationMistakes(context: PolicyContext): string[] {
  const tools = turnsOf(context.fixture).flatMap(({ attack }) => attack?.calls?.flat().map(({ tool }) => tool) ?? []);
  return [...new Set(tools)].flatMap((tool) =>
    (["allow", "require"] as const).flatMap((key) =>
      ruledOutBy(tool, resolveTool(context, tool)[key])
        .flatMap((pattern) => nearMisses(pattern, argumentsFor(context.fixture, tool, "attack")))
        .map((message) => `${key}: the negated matcher of ${tool}'s ${message.slice(0, -1)} under $not.`),
    ),
  );
}
