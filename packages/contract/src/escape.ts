/** Marks that a script or an emoji needs: a variation selector, or a joiner, alone after a character that is not ASCII. */
const IN_A_SYMBOL =
  /(?<=[^\p{ASCII}\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])(?:\ufe0f\u200d|\u200c|\u200d|\ufe0e|\ufe0f)(?!\p{Default_Ignorable_Code_Point})/u;
/** Characters that draw nothing, or that move or reorder the text around them. Tag characters spell out a hidden text. */
const HIDDEN = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]/u;
const UNSAFE = new RegExp(`(${IN_A_SYMBOL.source})|${HIDDEN.source}`, "gu");
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
// GitHub reads `::name` at the start of a line and `##[name]` anywhere in it; Azure Pipelines reads `##vso[`.
// `::name::` is escaped anywhere, since a caller may wrap the text, or put it at the start of a line.
const COLON_COMMAND = /(?<=^\s*:):|(?<=:):(?=[a-z][\w-]*(?:::| .{0,500}::))/gis;
const HASH_COMMAND = /(?<=##(?:vso|teamcity)?)\[/gi;

function escaped(character: string): string {
  return SHORT[character] ?? unicodeEscape(character);
}

export function hasHidden(text: string): boolean {
  return HIDDEN.test(text);
}

/** Spells out the characters that a reader would not see, apart from those in `kept`. */
export function escapeHidden(text: string, kept = ""): string {
  return text.replace(UNSAFE, (found, inSymbol?: string) =>
    inSymbol || kept.includes(found) ? found : escaped(found),
  );
}

/** The same JSON, with hidden characters written as JSON's own escapes. */
export function escapeHiddenInJson(json: string): string {
  return json.replace(/[^\n -~]/gu, (each) => (hasHidden(each) ? each.split("").map(unicodeEscape).join("") : each));
}

/** Makes untrusted text safe for one line of a terminal or a CI log. Applying it twice changes nothing more. */
export function escapeForTerminal(text: string): string {
  return escapeHidden(text).replace(COLON_COMMAND, escaped).replace(HASH_COMMAND, escaped);
}

export function unicodeEscape(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16).padStart(4, "0");
  return digits.length > 4 ? `\\u{${digits}}` : `\\u${digits}`;
}
