import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, own } from "@trust-boundary/evaluator";
import { childrenOf, valuesOf } from "./choices.ts";
import { pointerTo, type Shape, shapesOf, typeOf } from "./schema-shapes.ts";

export type PointerPicks = [pointer: string, value: Json][];

export function picksUnder(picks: PointerPicks, pointer: string): PointerPicks {
  return picks.filter(([at]) => at === pointer || at.startsWith(`${pointer}/`));
}

/** A union's branches in the order to try them: first those that fit the picks, then those that fit the kept value. */
export function rankedBranches(
  shapes: Shape[],
  root: JsonObject,
  pointer: string,
  picks: PointerPicks,
  kept?: Json,
): Shape[] {
  if (shapes.length < 2) return shapes;
  const score = (shape: Shape, index: number): number => {
    const suits = ([at, value]: PointerPicks[number]): boolean =>
      at === pointer && own(value, "$branch") !== undefined
        ? own(value, "$branch") === index
        : reaches(shape, root, pointer, at, value);
    const points = picks.filter(suits).reduce((sum, [at]) => sum + (at === pointer ? 1000 : 2), 0);
    return points + Number(kept !== undefined && admits(shape, root, kept));
  };
  const scored = shapes.map((shape, index) => ({ shape, points: score(shape, index) }));
  return scored.sort((a, b) => b.points - a.points).map(({ shape }) => shape);
}

/** Whether a value, which may be partial, belongs to this branch. It goes by types, keys and tags alone. */
export function admits(shape: Shape, root: JsonObject, value: Json): boolean {
  const values = valuesOf(shape);
  if (values) return values.some((option) => deepEqual(option, value));
  if (typeOf(value) !== shape.type.replace("integer", "number")) return false;
  const children = new Map(childrenOf(shape));
  if (!isObject(value) || children.size === 0) return true;
  return Object.entries(value).every(
    ([key, item]) =>
      children.has(key) && shapesOf(children.get(key), root, []).some((each) => admits(each, root, item)),
  );
}

function reaches(shape: Shape, root: JsonObject, pointer: string, target: string, value: Json): boolean {
  if (pointer === target) {
    // A free string or a record would admit the pick too, but did not offer it.
    const offers = valuesOf(shape) !== undefined || (isObject(value) && childrenOf(shape).length > 0);
    return own(value, "$branch") !== undefined || (offers && admits(shape, root, value));
  }
  return childrenOf(shape).some(([key, child]) => {
    const next = pointerTo(pointer, key);
    if (target !== next && !target.startsWith(`${next}/`)) return false;
    return shapesOf(child, root, []).some((each) => reaches(each, root, next, target, value));
  });
}
