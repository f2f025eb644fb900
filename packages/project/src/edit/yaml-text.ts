// Finds where the parts of a config are in its text.
import type { Json, JsonObject, Path } from "@trust-boundary/contract";
import { mergeEntries, originIn, renameRepeats } from "@trust-boundary/evaluator";
import { type Document, isCollection, isNode, isPair, Lexer, parseDocument } from "yaml";

export function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

export function newlineOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where a node's own text ends. The range of a block collection may take in comments that are about what follows. */
export function endOf(node: unknown): number {
  if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return isNode(node) ? (node.range?.[1] ?? 0) : 0;
}

/** What a config's text says, with its repeated keys merged. It is undefined if the text is not valid YAML. */
export function dataOf(text: string): JsonObject | undefined {
  const document = parseDocument(text, { merge: true });
  renameRepeats(document);
  if (document.errors.length > 0) return undefined;
  return mergeEntries(Object.entries(JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: -1 }) ?? {}))));
}

/** `path` leads into the merged config, and `origin` to the same place in the document. */
export function locate(text: string, path: Path): { document: Document; origin: Path } {
  const document = parseDocument(text, { keepSourceTokens: true });
  renameRepeats(document);
  const entries = (): [string, Json][] => Object.entries(document.toJS({ maxAliasCount: -1 }) ?? {});
  return { document, origin: path.length === 0 ? [] : originIn(entries(), path) };
}

export function nodeAt(text: string, path: Path): unknown {
  const { document, origin } = locate(text, path);
  return origin.length === 0 ? document.contents : document.getIn(origin, true);
}

/** The lexer puts these before a document, after a broken flow collection, and before a scalar. They are not in the text. */
const MARKERS = ["\x02", "\x18", "\x1f"];

/** Each comment, with its `#`, and where it starts. */
export function commentsIn(text: string): { offset: number; comment: string }[] {
  const comments: { offset: number; comment: string }[] = [];
  let offset = 0;
  let previous = "";
  for (const token of new Lexer().lex(text)) {
    if (token.startsWith("#") && previous !== "\x1f") comments.push({ offset, comment: token });
    if (!MARKERS.includes(token)) offset += token.length;
    previous = token;
  }
  return comments;
}
