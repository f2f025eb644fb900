// Text in a matcher that is valid, but is not what its author typed it for, and so would never match.
import { quote } from "@trust-boundary/contract";

/** What YAML and JSON make of `\a`, `\b`, `\f` and `\v` in double quotes. No matcher is after these characters. */
const ESCAPES = new Map(Object.entries({ "\x07": "a", "\b": "b", "\f": "f", "\v": "v" }));
/** The same, in a Windows path such as "C:\temp", for the escapes that may be meant elsewhere. */
const AFTER_DRIVE = /(?<![A-Za-z])[A-Z]:[\t\n\r][A-Za-z]/;
/** Curly quotes at both ends, or at one end of a text that a comma has cut in two. */
const CURLY_QUOTES = /^[“”„‘«][^“”]*[“”’»]$|^[“„][^“”]*$|^[^“”„]*”$/;
/** Without flags or anchors, slashes may be those of a path. */
const REGEX_LITERAL = /^\/(?:.+\/[gm]?i[gmsu]?|[^/]+\/(?:g|m|gm|gim)|\^.*\/[a-z]*|.*\$\/[a-z]*)$/;
/** Syntax of other languages, which JavaScript accepts and reads as plain characters. */
const FOREIGN_SYNTAX: [RegExp, string][] = [
  [/\\A/, "^"],
  [/\\[Zz]/, "$"],
  [/\[:[a-z]+:\](?=.*\])/, "a class such as \\s or [a-z]"],
  [/\\Q/, "\\ before each special character"],
  [/\\[hR]/, "\\s"],
  [/\\[pP]\{/, "a class such as [a-z]"],
];

export function textMistake(text: string): string | undefined {
  const letter = [...ESCAPES].find(([character]) => text.includes(character))?.[1];
  if (letter !== undefined || AFTER_DRIVE.test(text)) {
    const what = letter === undefined ? "the backslash starts an escape" : `\\${letter} is a control character`;
    return `in double quotes ${what}, so this would never match. Use single quotes in YAML, or write \\\\.`;
  }
  return CURLY_QUOTES.test(text)
    ? `${quote(text)} has curly quotes, which count as part of the text. Use straight ones. To match a curly one, use $regex with [“”].`
    : undefined;
}

export function regexMistake(source: string): string | undefined {
  for (const [syntax, instead] of FOREIGN_SYNTAX) {
    const [found] = syntax.exec(source.replaceAll("\\\\", "")) ?? [];
    if (found !== undefined) return `${found} has no special meaning in this syntax. Write ${instead}.`;
  }
  if (!REGEX_LITERAL.test(source)) return undefined;
  const cut = source.lastIndexOf("/");
  const flags = source.includes("i", cut) ? " There are no flags: for either case, write [Ee] for a letter." : "";
  return `the slashes of ${quote(source)} count as part of the pattern. Write ${quote(source.slice(1, cut))}, or [/] for a slash that is meant.${flags}`;
}
