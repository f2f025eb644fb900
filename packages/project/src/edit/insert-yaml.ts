// Adds entries to a YAML text by inserting characters only. Printing the parsed document again would keep its data,
// but not its spacing, quotes and line ends.
import { isCollection, isMap, isScalar, stringify } from "yaml";
import { endOf, isJson, newlineOf, nodeAt, startOfLine } from "./yaml-text.ts";

export interface Insertion {
  /** The map or list to add to. */
  path: (string | number)[];
  /** The new entry of a map, or with no key, the new item of a list. */
  key?: string;
  value: unknown;
  /** The entry in block style, not indented, if it is to have comments or several lines. */
  lines?: string[];
  /** In brackets that span lines, the entry goes last and not first, though a line then gains a comma. */
  isLast?: boolean;
}

export function inline(value: unknown): string {
  const text = stringify(value, {
    collectionStyle: "flow",
    lineWidth: 0,
    blockQuote: false,
    aliasDuplicateObjects: false,
    defaultKeyType: "PLAIN",
    singleQuote: false,
  }).trim();
  return /[\n\u2028\u2029]/.test(text) ? JSON.stringify(value) : text;
}

function flowEntry(text: string, { key, value }: Insertion): string {
  if (isJson(text)) return `${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value)}`;
  // Inside brackets, more characters need quotes.
  return inline(key === undefined ? [value] : { [key]: value })
    .slice(1, -1)
    .trim();
}

/** Returns undefined if there is no map or list of its own at the path, as where the value is an alias. */
export function insertInto(text: string, insertion: Insertion): string | undefined {
  const { path, key, value } = insertion;
  const newline = newlineOf(text);
  const splice = (at: number, added: string): string => text.slice(0, at) + added + text.slice(at);
  const spliceLines = (at: number, indent: string): string => {
    const lines = insertion.lines ?? [`${key === undefined ? "-" : `${inline(key)}:`} ${inline(value)}`];
    const lead = at > 0 && text[at - 1] !== "\n" ? newline : "";
    return splice(at, lead + lines.map((line) => `${indent}${line}${newline}`).join(""));
  };
  const node = nodeAt(text, path);
  if (path.length === 0 && (node === null || (isScalar(node) && node.source === "")))
    return spliceLines(text.length, "");
  if (!isCollection(node) || !node.range || isMap(node) !== (key !== undefined)) return undefined;
  const [start] = node.range;
  if (!node.flow) {
    // A block scalar ends with its line break, and any other value before it.
    const end = text.indexOf("\n", endOf(node) - 1) + 1 || text.length;
    return spliceLines(end, " ".repeat(start - startOfLine(text, start)));
  }
  const entry = flowEntry(text, insertion);
  const comma = node.items.length > 0 ? "," : "";
  const [restOfLine, indent] = /^[ \t]*(?:#.*)?\r?\n(?=(?:\s*\n)?([ \t]*))/.exec(text.slice(start + 1)) ?? [];
  if (restOfLine && comma && insertion.isLast) {
    const end = endOf(node.items.at(-1));
    // The last entry keeps the comment that is on its line.
    const [rest = "", ownComma] = /^[ \t]*(,)?[ \t]*(?:#.*)?(?=\r?\n)/.exec(text.slice(end)) ?? [];
    const added = `${ownComma ? "" : ","}${rest}${newline}${indent}${entry}${ownComma ?? ""}`;
    return text.slice(0, end) + added + text.slice(end + rest.length);
  }
  // A new line at the top needs no comma on a line that is already there.
  if (restOfLine)
    return splice(start + 1 + restOfLine.length, `${indent}${comma ? "" : "  "}${entry}${comma}${newline}`);
  return comma ? splice(endOf(node.items.at(-1)), `, ${entry}`) : splice(start + 1, entry);
}
