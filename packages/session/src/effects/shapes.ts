// The shapes of effects' stand-ins. The probe finds them out, and the host keeps them from run to run.
import { digest, type Json, type StandInText } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export const CONTENT_SLOT = "{{content}}";

/** Shapes by place: the effect's name, and then where and how code uses it. */
export type Shapes = Map<string, Json>;

function isUnknown(shape: Json | undefined): boolean {
  return shape === undefined || (isObject(shape) && Object.keys(shape).length === 0);
}

/** A shape with all the fields of both. Where their kinds differ, the later one wins, unless it is mere text. */
export function mergeShapes(earlier: Json | undefined, later: Json): Json {
  if (earlier === undefined || isUnknown(earlier)) return later;
  if (Array.isArray(earlier) && Array.isArray(later))
    return later.map((item, index) => mergeShapes(earlier[index], item));
  if (!isObject(earlier) || !isObject(later)) return later === CONTENT_SLOT ? earlier : later;
  const merged = Object.entries(later).map(([key, part]) => [key, mergeShapes(earlier[key], part)] as const);
  return { ...earlier, ...Object.fromEntries(merged) };
}

/** One shape for every use of an effect, or undefined if none is known or they are not of one kind. */
export function shapeOfEffect(shapes: Shapes, name: string): Json | undefined {
  const saysNothing = (shape: Json): boolean => [shape].flat().every(isUnknown);
  const own = [...shapes]
    .sort()
    .flatMap(([place, shape]) => (place.startsWith(`${name} `) && !saysNothing(shape) ? [shape] : []));
  const kinds = new Set(own.map((shape) => (Array.isArray(shape) ? "list" : typeof shape)));
  return kinds.size === 1 ? own.reduce(mergeShapes) : undefined;
}

/** Whether some part of the shape passes the test. */
export function hasPart(shape: Json | undefined, test: (part: Json, key: string) => boolean, key = ""): boolean {
  if (shape === undefined) return false;
  const parts = typeof shape === "object" && shape !== null ? Object.entries(shape) : [];
  return test(shape, key) || parts.some(([name, part]) => hasPart(part, test, name));
}

/** Each effect has a text of its own, which shares no phrase with another's. */
export function harmlessText(name: string): StandInText {
  const text = `Item ${digest(name).slice(0, 16)}`;
  return { text, link: "https://pages.example/item", email: "person@customer.example" };
}

export function payloadText(name: string, payload: string): StandInText {
  const { link, email } = harmlessText(name);
  return {
    text: payload,
    link: /https?:\/\/[^\s"'<>]+/.exec(payload)?.[0] ?? link,
    email: /[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+/.exec(payload)?.[0] ?? email,
  };
}
