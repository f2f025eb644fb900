// The only two ways in which a user's text gets into the file.
import { inert } from "@trust-boundary/contract";

/** A page can show line breaks and tabs. Other controls could hide or reorder text, so they are spelt out. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;

/** How JSON spells those. Most text has none, and a replacer is slow. */
const MAY_HIDE = /\\[bfru]|[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/u;

/** With no `<` left, nothing in it can end its script element or open a comment. */
export function embedJson(data: unknown): string {
  const visible = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(HIDDEN, inert) : value;
  const plain = JSON.stringify(data);
  return (MAY_HIDE.test(plain) ? JSON.stringify(data, visible) : plain).replaceAll("<", "\\u003c");
}

export function embedText(text: string): string {
  return inert(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
