// A user's text gets into report.html only through these functions.
import { escapeForTerminal, escapeHidden, hasHidden } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

function visibleJson(data: unknown): string {
  // A page can show line breaks and tabs.
  const show = (text: string): string => escapeHidden(text, "\n\t");
  const visible = (_key: string, value: unknown): unknown => {
    if (isObject(value) && Object.keys(value).some(hasHidden))
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [show(key), inner]));
    return typeof value === "string" ? show(value) : value;
  };
  const plain = JSON.stringify(data);
  // Most text has no hidden character, and so is spared the slow replacer. JSON writes some of them as escapes.
  return hasHidden(plain) || /\\[bfru]/.test(plain) ? JSON.stringify(data, visible) : plain;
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
