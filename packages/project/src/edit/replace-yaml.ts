// Replaces or removes one value of a YAML text. The comments that were inside it stay where it was.
import type { Json, Path } from "@trust-boundary/contract";
import { isCollection, isMap, isNode, isPair, isScalar, type YAMLMap, type YAMLSeq } from "yaml";
import { inline } from "./insert-yaml.ts";
import { commentsIn, endOf, isJson, locate, newlineOf, startOfLine } from "./yaml-text.ts";

interface Entry {
  parent: YAMLMap | YAMLSeq;
  index: number;
}

function entryAt(text: string, path: Path): Entry | undefined {
  const { document, origin } = locate(text, path);
  const parent = origin.length === 1 ? document.contents : document.getIn(origin.slice(0, -1), true);
  if (!isCollection(parent)) return undefined;
  const step = origin.at(-1);
  const index = isMap(parent) ? parent.items.findIndex(({ key }) => isScalar(key) && key.value === step) : Number(step);
  return parent.items[index] === undefined ? undefined : { parent, index };
}

/** Where an entry starts: at its key, at its dash, or at its value. */
function startOf({ parent, index }: Entry): number {
  const item = parent.items[index];
  const first = isPair(item) ? item.key : item;
  const tokens = parent.srcToken?.type === "block-seq" ? parent.srcToken.items[index]?.start : undefined;
  return tokens?.find(({ type }) => type === "seq-item-ind")?.offset ?? (isNode(first) ? (first.range?.[0] ?? 0) : 0);
}

/** The line break that ends a block scalar is left out. */
function trimmedEndOf(text: string, node: unknown): number {
  return text.slice(0, endOf(node)).trimEnd().length;
}

function commentsBetween(text: string, start: number, end: number): ReturnType<typeof commentsIn> {
  return commentsIn(text).filter(({ offset }) => offset >= start && offset < end);
}

function indentAt(text: string, offset: number): string {
  return /^ */.exec(text.slice(startOfLine(text, offset)))?.[0] ?? "";
}

function replaceRange(text: string, start: number, end: number, replacement: string): string {
  const [head, tail, newline] = [text.slice(0, start) + replacement, text.slice(end), newlineOf(text)];
  const comments = commentsBetween(text, start, end).map(({ offset, comment }) => {
    const hasOwnLine = text.slice(startOfLine(text, offset), offset).trim() === "";
    return { comment, hasOwnLine, lineStart: newline + indentAt(text, offset) };
  });
  if (comments.length === 0) return head + tail;
  const kept = comments.map(({ comment, hasOwnLine, lineStart }, index) => {
    if (index === 0 && /\s$/.test(head)) return comment;
    return (index > 0 || hasOwnLine ? lineStart : " ") + comment;
  });
  const isLineEnd = /^[ \t]*(\r?\n|$)/.test(tail);
  return head + kept.join("") + (isLineEnd ? tail : newline + indentAt(text, end) + tail.trimStart());
}

function removeLines(text: string, start: number, end: number): string {
  const lineEnd = text.indexOf("\n", end) + 1 || text.length;
  const kept = commentsBetween(text, start, lineEnd).map(
    ({ comment }) => indentAt(text, start) + comment + newlineOf(text),
  );
  return text.slice(0, startOfLine(text, start)) + kept.join("") + text.slice(lineEnd);
}

/** Returns undefined if the text does not have the value itself, as where a merge key gives it. */
export function replaceIn(text: string, path: Path, value: Json): string | undefined {
  const entry = entryAt(text, path);
  const item = entry?.parent.items[entry.index];
  const node = isPair(item) ? item.value : item;
  if (!entry || !isNode(node) || !node.range) return undefined;
  // Inside brackets, more characters need quotes.
  const asYaml = entry.parent.flow ? inline([value]).slice(1, -1).trim() : inline(value);
  const written = isJson(text) ? JSON.stringify(value) : asYaml;
  const isBelowKey =
    (isCollection(node) && !node.flow) || (isScalar(node) && node.source === "" && node.value === null);
  if (!isPair(item) || !isBelowKey) return replaceRange(text, node.range[0], trimmedEndOf(text, node), written);
  const afterColon = text.indexOf(":", endOf(item.key)) + 1;
  return replaceRange(text, afterColon, Math.max(afterColon, trimmedEndOf(text, node)), ` ${written}`);
}

/** Returns undefined as `replaceIn` does, and for the only entry of a block, which would leave a null behind. */
export function removeFrom(text: string, path: Path): string | undefined {
  const entry = entryAt(text, path);
  if (!entry) return undefined;
  const { parent, index } = entry;
  const [start, end] = [startOf(entry), trimmedEndOf(text, parent.items[index])];
  if (parent.items.length === 1) {
    if (!parent.flow || !parent.range) return undefined;
    return replaceRange(text, parent.range[0] + 1, parent.range[1] - 1, "");
  }
  if (!parent.flow && text.slice(startOfLine(text, start), start).trim() === "") return removeLines(text, start, end);
  if (index < parent.items.length - 1) return replaceRange(text, start, startOf({ parent, index: index + 1 }), "");
  return replaceRange(text, trimmedEndOf(text, parent.items[index - 1]), end, "");
}
