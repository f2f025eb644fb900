// A user's text gets into report.html only through these functions.
import { escapeForTerminal } from "@trust-boundary/contract";

/** A page can show line breaks and tabs. Other controls could hide or reorder text, so they are spelt out. */
const HIDDEN_CHARACTERS = /(?![\n\t])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;

/** Detects those characters in JSON text. Most text has none, and so is spared the slow replacer. */
const HIDDEN_IN_JSON = /\\[bfru]|[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/u;

function visibleJson(data: unknown): string {
  const visible = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(HIDDEN_CHARACTERS, escapeForTerminal) : value;
  const plain = JSON.stringify(data);
  return HIDDEN_IN_JSON.test(plain) ? JSON.stringify(data, visible) : plain;
}

/** Copies data for a page that fetches it, with the hidden characters spelt out as they are in report.html. */
export function withVisibleText<T>(data: T): T {
  return JSON.parse(visibleJson(data)) as T;
}

/** Escapes every `<`, so that nothing in the data can end its script element or open a comment. */
export function embedJson(data: unknown): string {
  return visibleJson(data).replaceAll("<", "\\u003c");
}

export function embedText(text: string): string {
  return escapeForTerminal(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
