// Untrusted text, made into one harmless line of each format.
import { inert } from "@trust-boundary/contract";

function spelt(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** A Markdown code span. Backslashes would not do: GitHub finds addresses and mentions after it has removed them. */
export function codeSpan(text: string): string {
  const line = inert(text) || " ";
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  const pad = /^[ `]|[ `]$/.test(line) && /[^ ]/.test(line) ? " " : "";
  return `${fence}${pad}${line}${pad}${fence}`;
}

/** A pipe ends a table's cell even inside a code span, and parsers disagree on a backslash before an escaped one. */
export function codeCell(text: string): string {
  return codeSpan(text.replaceAll("|", spelt));
}

/** Spells out the characters that XML cannot hold even as references. Markup is left to the XML builder. */
export function xmlLine(text: string): string {
  return inert(text).replace(/[\ufffe\uffff]/g, spelt);
}

/** In a SARIF message, `{0}` is a placeholder and `[a](b)` is a link. */
export function sarifLine(text: string): string {
  return inert(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");
}

/** A relative URI reference. The trip through UTF-8 replaces a lone surrogate, at which encoding would throw. */
export function uriOf(file: string): string {
  return Buffer.from(file).toString().split("/").map(encodeURIComponent).join("/");
}
