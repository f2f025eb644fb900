import { isObject } from "./json.ts";

/** Returns the text of a message's content, which is a string or a list of blocks. */
export function textOfContent(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOfContent).join("");
  return isObject(content) && typeof content.text === "string" ? content.text : "";
}
