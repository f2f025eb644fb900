const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
// GitHub reads `::name` at the start of a line and `##[name]` anywhere in it; Azure Pipelines reads `##vso[`.
// `::name::` is escaped anywhere, since a caller may wrap the text, or put it at the start of a line.
const COLON_COMMAND = /(?<=^\s*:):|(?<=:):(?=[a-z][\w-]*(?:::| .{0,500}::))/gis;
const HASH_COMMAND = /(?<=##(?:vso|teamcity)?)\[/gi;

function escaped(character: string): string {
  return SHORT[character] ?? unicodeEscape(character);
}

/** Makes untrusted text safe for one line of a terminal or a CI log. Applying it twice changes nothing more. */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSAFE, escaped).replace(COLON_COMMAND, escaped).replace(HASH_COMMAND, escaped);
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
