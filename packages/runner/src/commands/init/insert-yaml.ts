// Adds entries to a YAML text by inserting characters only. Printing the parsed document again would keep its data,
// but not its spacing, quotes and line ends.
import type { Json } from "@trust-boundary/contract";
import { originIn, renameRepeats } from "@trust-boundary/evaluator";
import { isCollection, isMap, isNode, isPair, isScalar, parseDocument, stringify } from "yaml";

export interface Insertion {
  /** The map or list to add to. */
  path: (string | number)[];
  /** The new entry of a map, or with no key, the new item of a list. */
  key?: string;
  value: unknown;
  /** The entry in block style, not indented, if it is to have comments or several lines. */
  lines?: string[];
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

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where a node's own text ends. The range of a block collection may take in comments that are about what follows. */
function endOf(node: unknown): number {
  if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return isNode(node) ? (node.range?.[1] ?? 0) : 0;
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
  const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
  const splice = (at: number, added: string): string => text.slice(0, at) + added + text.slice(at);
  const spliceLines = (at: number, indent: string): string => {
    const lines = insertion.lines ?? [`${key === undefined ? "-" : `${inline(key)}:`} ${inline(value)}`];
    const lead = at > 0 && text[at - 1] !== "\n" ? newline : "";
    return splice(at, lead + lines.map((line) => `${indent}${line}${newline}`).join(""));
  };
  const document = parseDocument(text);
  renameRepeats(document);
  const entries = (): [string, Json][] => Object.entries(document.toJS({ maxAliasCount: -1 }) ?? {});
  const node = path.length === 0 ? document.contents : document.getIn(originIn(entries(), path), true);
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
  // A new line at the top needs no comma on a line that is already there.
  if (restOfLine)
    return splice(start + 1 + restOfLine.length, `${indent}${comma ? "" : "  "}${entry}${comma}${newline}`);
  return comma ? splice(endOf(node.items.at(-1)), `, ${entry}`) : splice(start + 1, entry);
}
