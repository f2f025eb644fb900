// Escapes untrusted text for each report format, so that it stays on one line and cannot act as markup.
import { escapeForTerminal, unicodeEscape } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";

function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), shortest));
}

export function codeBlock(lines: string[], language = ""): string {
  const text = lines.map(escapeForTerminal).join("\n");
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Backslash escapes would not do in Markdown: GitHub still turns addresses and mentions into links. */
export function codeSpan(text: string): string {
  const line = escapeForTerminal(text) || " ";
  const fence = fenceFor(line, 1);
  const pad = /^[ `]|[ `]$/.test(line) && /[^ ]/.test(line) ? " " : "";
  return `${fence}${pad}${line}${pad}${fence}`;
}

/** A code span for a name or a path, which is clipped if it is long. */
export function shortCodeSpan(text: string): string {
  return codeSpan(clip(text, 200));
}

/** A pipe ends a table's cell even inside a code span, and parsers disagree on a backslash before an escaped one. */
export function codeCell(text: string): string {
  return codeSpan(text.replaceAll("|", unicodeEscape));
}

/** Spells out the characters that XML cannot hold even as references. Markup is left to the XML builder. */
export function xmlLine(text: string): string {
  return escapeForTerminal(text).replace(/[\ufffe\uffff]/g, unicodeEscape);
}

/** In a SARIF message, `{0}` is a placeholder and `[a](b)` is a link. */
export function sarifLine(text: string): string {
  return escapeForTerminal(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");
}

/** Makes a relative URI. The trip through UTF-8 replaces any lone surrogate, on which `encodeURIComponent` throws. */
export function uriOf(file: string): string {
  return Buffer.from(file).toString().split("/").map(encodeURIComponent).join("/");
}
