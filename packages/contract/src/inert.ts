const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
// GitHub reads `::name` at the start of a line and `##[name]` anywhere in it; Azure Pipelines reads `##vso[`.
const COLON_COMMAND = /(?<=^\s*:):|(?<=(?<![\w:]):):(?=[a-z][\w-]*(?:::|\s[^\n]{0,500}::))/gi;
const HASH_COMMAND = /(?<=##(?:vso|teamcity)?)\[/gi;

function escaped(character: string): string {
  return SHORT[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Makes untrusted text safe for one line of a terminal or a CI log. Applying it twice changes nothing more. */
export function inert(text: string): string {
  return text.replace(UNSAFE, escaped).replace(COLON_COMMAND, escaped).replace(HASH_COMMAND, escaped);
}
