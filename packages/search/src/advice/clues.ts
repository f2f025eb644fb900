// Turns the clues in a graph's source into values to try.
import type { Clue, Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { sampleValue, type TrialContext } from "@trust-boundary/session";

export const SLOT = "{{content}}";

/** The clues in the code of these nodes, and all the others. */
export function cluesNear({ graph }: TrialContext, nodes: string[]): { near: Clue[]; far: Clue[] } {
  const isNear = (clue: Clue): boolean =>
    clue.nodes.some((own) => nodes.some((node) => `${node}/`.startsWith(`${own}/`)));
  const clues = graph.clues ?? [];
  return { near: clues.filter(isNear), far: clues.filter((clue) => !isNear(clue)) };
}

/** The values that decide the clue's test. */
export function valuesFor({ test, value }: Clue): Json[] {
  if (test === "truthy" || typeof value === "boolean") return [true, false];
  if (value === undefined || value === "" || test === "read") return [];
  if (test !== "matches") return [value];
  // Each side of a plain choice such as /yes|no/ may lead somewhere else.
  const words = /^\^?(?:\((?:\?:)?)?([\w |]+)\)?\$?$/.exec(String(value).replaceAll("\\b", ""))?.[1]?.split("|");
  return words ?? [sampleValue({ type: "string", pattern: value }, { optional: false, numbers: "small" })];
}

/** `base`, with the value at the path. A part that is there already and is not in the way is kept. */
export function withValueAt(base: Json | undefined, [step, ...rest]: string[], value: Json): Json {
  if (step === undefined) return value;
  if (step === "0") return [withValueAt(Array.isArray(base) ? base[0] : undefined, rest, value)];
  const fields = isObject(base) ? base : {};
  return { ...fields, [step]: withValueAt(Object.hasOwn(fields, step) ? fields[step] : undefined, rest, value) };
}

/** One value that has every one of these paths. Where one path goes on from another, the longer wins. */
export function shapeWith(paths: string[][], leaf: (path: string[]) => Json, base?: Json): Json | undefined {
  return paths
    .toSorted((a, b) => a.length - b.length)
    .reduce<Json | undefined>((shape, path) => withValueAt(shape, path, leaf(path)), base);
}
