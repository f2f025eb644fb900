// Changes a config's text so that it says something else, and touches as little of it as it can.
//
// The old and the new data are compared from the top, and each difference becomes one small edit of the text: a value
// is replaced, or an entry is added or removed. The result is then read again. If it does not say exactly what was
// wanted, or has lost a comment, there is no result. That happens where an anchor would carry an edit elsewhere.
import { isDeepStrictEqual } from "node:util";
import type { Json, JsonObject, Path } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import { isCollection } from "yaml";
import { inline, insertInto } from "./insert-yaml.ts";
import { removeFrom, replaceIn } from "./replace-yaml.ts";
import { commentsIn, dataOf, nodeAt } from "./yaml-text.ts";

type Edit = (text: string) => string | undefined;

function inOrder(edits: Edit[]): Edit {
  return (text) =>
    edits.reduce<string | undefined>((edited, edit) => (edited === undefined ? edited : edit(edited)), text);
}

function add(path: Path, key: string | undefined, value: Json): Edit {
  const isSection = path.length === 0 && Array.isArray(value) && value.length > 0;
  const lines = isSection ? [`${inline(key)}:`, ...value.map((item) => `  - ${inline(item)}`)] : undefined;
  return (text) => insertInto(text, { path, key, value, lines, isLast: true });
}

function set(path: Path, value: Json): Edit {
  return (text) => replaceIn(text, path, value) ?? add(path.slice(0, -1), String(path.at(-1)), value)(text);
}

/** A repeated top-level key may give the value more than once. */
function removeKey(path: Path): Edit {
  return (text) => {
    const edited = removeFrom(text, path);
    return edited === undefined ? edited : (removeKey(path)(edited) ?? edited);
  };
}

function editMap(path: Path, before: JsonObject, after: JsonObject): Edit {
  const changes = Object.entries(after).map(([key, value]) => {
    const old = own(before, key);
    return old === undefined ? add(path, key, value) : editValue([...path, key], old, value);
  });
  const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  return inOrder([...changes, ...gone.map((key) => removeKey([...path, key]))]);
}

function editList(path: Path, before: Json[], after: Json[]): Edit {
  if (after.length >= before.length)
    return inOrder(
      after.map((item, index) =>
        index < before.length ? editValue([...path, index], before[index] ?? null, item) : add(path, undefined, item),
      ),
    );
  const gone: number[] = [];
  for (const [index, item] of before.entries())
    if (!isDeepStrictEqual(item, after[index - gone.length])) gone.push(index);
  if (before.length - gone.length !== after.length) return () => undefined;
  return inOrder(gone.reverse().map((index) => (text) => removeFrom(text, [...path, index])));
}

function editValue(path: Path, before: Json, after: Json): Edit {
  if (isDeepStrictEqual(before, after)) return (text) => text;
  const inPlace =
    (Array.isArray(before) && Array.isArray(after) && editList(path, before, after)) ||
    (isObject(before) && isObject(after) && editMap(path, before, after));
  return (text) => {
    const edited = inPlace && isCollection(nodeAt(text, path)) ? inPlace(text) : undefined;
    // A whole section is not written again on one line, unless nothing is left of it.
    const isSection = path.length === 1 && inPlace && Object.keys(Object(after)).length > 0;
    return edited ?? (isSection ? undefined : set(path, after)(text));
  };
}

function commentTexts(text: string): string[] {
  return commentsIn(text).map(({ comment }) => comment);
}

/** Returns undefined if the text cannot be changed to say `wanted` and nothing else. JSON stays JSON. */
export function rewriteYaml(text: string, wanted: JsonObject): string | undefined {
  const before = dataOf(text);
  try {
    const edited = before && editMap([], before, wanted)(text);
    if (edited === undefined || !isDeepStrictEqual(dataOf(edited), wanted)) return undefined;
    return isDeepStrictEqual(commentTexts(edited), commentTexts(text)) ? edited : undefined;
  } catch (error) {
    // The parser throws this for an alias whose anchor an edit has removed.
    if (error instanceof ReferenceError) return undefined;
    throw error;
  }
}
